package android.text;

import java.util.Arrays;
import java.util.regex.Pattern;

/** The helpers that work on plain text. Those for spans and layout are not provided. */
public class TextUtils {
    private TextUtils() {}

    public static boolean isEmpty(CharSequence str) {
        return str == null || str.length() == 0;
    }

    public static boolean equals(CharSequence a, CharSequence b) {
        return a == b || (a != null && b != null && a.toString().contentEquals(b));
    }

    public static String join(CharSequence delimiter, Object[] tokens) {
        return join(delimiter, Arrays.asList(tokens));
    }

    public static String join(CharSequence delimiter, Iterable<?> tokens) {
        StringBuilder joined = new StringBuilder();
        CharSequence separator = "";
        for (Object token : tokens) {
            joined.append(separator).append(token);
            separator = delimiter;
        }
        return joined.toString();
    }

    /** Unlike {@link String#split}, keeps trailing empty parts, and gives none for empty text. */
    public static String[] split(String text, String expression) {
        return text.isEmpty() ? new String[0] : text.split(expression, -1);
    }

    public static String[] split(String text, Pattern pattern) {
        return text.isEmpty() ? new String[0] : pattern.split(text, -1);
    }

    public static CharSequence concat(CharSequence... text) {
        return text.length == 1 ? text[0] : join("", text);
    }

    public static String substring(CharSequence source, int start, int end) {
        return source.subSequence(start, end).toString();
    }

    public static int indexOf(CharSequence s, char ch) {
        return s.toString().indexOf(ch);
    }

    public static int indexOf(CharSequence s, CharSequence needle) {
        return s.toString().indexOf(needle.toString());
    }

    public static int lastIndexOf(CharSequence s, char ch) {
        return s.toString().lastIndexOf(ch);
    }

    public static int getTrimmedLength(CharSequence s) {
        return s.toString().trim().length();
    }

    public static boolean isDigitsOnly(CharSequence str) {
        for (int i = 0; i < str.length(); i += Character.charCount(Character.codePointAt(str, i))) {
            if (!Character.isDigit(Character.codePointAt(str, i))) {
                return false;
            }
        }
        return true;
    }

    public static String htmlEncode(String s) {
        return s.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("'", "&#39;").replace("\"", "&quot;");
    }
}
