package android.util;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Android's dialect of Base64: every line ends with a line break, and the decoder skips what it does not know. */
public class Base64 {
    public static final int DEFAULT = 0;
    public static final int NO_PADDING = 1;
    public static final int NO_WRAP = 2;
    public static final int CRLF = 4;
    public static final int URL_SAFE = 8;
    public static final int NO_CLOSE = 16;

    private static final int LINE_LENGTH = 76;

    private Base64() {}

    public static String encodeToString(byte[] input, int flags) {
        return encodeToString(input, 0, input.length, flags);
    }

    public static String encodeToString(byte[] input, int offset, int len, int flags) {
        java.util.Base64.Encoder encoder =
                (flags & URL_SAFE) != 0 ? java.util.Base64.getUrlEncoder() : java.util.Base64.getEncoder();
        if ((flags & NO_PADDING) != 0) {
            encoder = encoder.withoutPadding();
        }
        String text = encoder.encodeToString(Arrays.copyOfRange(input, offset, offset + len));
        return (flags & NO_WRAP) != 0 ? text : wrap(text, (flags & CRLF) != 0 ? "\r\n" : "\n");
    }

    private static String wrap(String text, String lineBreak) {
        StringBuilder lines = new StringBuilder();
        for (int start = 0; start < text.length(); start += LINE_LENGTH) {
            lines.append(text, start, Math.min(start + LINE_LENGTH, text.length())).append(lineBreak);
        }
        return lines.toString();
    }

    public static byte[] encode(byte[] input, int flags) {
        return encode(input, 0, input.length, flags);
    }

    public static byte[] encode(byte[] input, int offset, int len, int flags) {
        return encodeToString(input, offset, len, flags).getBytes(StandardCharsets.US_ASCII);
    }

    public static byte[] decode(String str, int flags) {
        return decode(str.getBytes(StandardCharsets.UTF_8), flags);
    }

    public static byte[] decode(byte[] input, int flags) {
        return decode(input, 0, input.length, flags);
    }

    public static byte[] decode(byte[] input, int offset, int len, int flags) {
        boolean urlSafe = (flags & URL_SAFE) != 0;
        String symbols = urlSafe ? "-_=" : "+/=";
        byte[] known = new byte[len];
        int count = 0;
        for (int i = offset; i < offset + len; i++) {
            if (input[i] >= 0 && (Character.isLetterOrDigit(input[i]) || symbols.indexOf(input[i]) >= 0)) {
                known[count++] = input[i];
            }
        }
        try {
            return (urlSafe ? java.util.Base64.getUrlDecoder() : java.util.Base64.getDecoder())
                    .decode(Arrays.copyOf(known, count));
        } catch (IllegalArgumentException malformed) {
            throw new IllegalArgumentException("bad base-64");
        }
    }
}
