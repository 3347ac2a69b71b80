package android.app;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A device's {@code shared_prefs} file. It escapes control characters as XML forbids, so no XML parser will do. */
final class PreferencesFile {
    private static final String TAG = "<(\\w+)(?:\\s+name=\"([^\"]*)\")?(?:\\s+value=\"([^\"]*)\")?\\s*(?:/>|>([^<]*))";

    private PreferencesFile() {}

    static Map<String, Object> read(File file) throws IOException {
        Map<String, Object> values = new HashMap<>();
        Set<String> openSet = new HashSet<>();
        Matcher tag = Pattern.compile(TAG).matcher(new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8));
        while (tag.find()) {
            String type = tag.group(1);
            String text = unescape(tag.group(4) == null ? "" : tag.group(4));
            if (tag.group(2) == null) {
                openSet.add(text);
            } else if (type.equals("set")) {
                openSet = new HashSet<>();
                values.put(unescape(tag.group(2)), openSet);
            } else if (!type.equals("null")) {
                values.put(unescape(tag.group(2)), type.equals("string") ? text : parse(type, String.valueOf(tag.group(3))));
            }
        }
        return values;
    }

    private static Object parse(String type, String value) {
        switch (type) {
            case "int":
                return Integer.valueOf(value);
            case "long":
                return Long.valueOf(value);
            case "float":
                return Float.valueOf(value);
            case "boolean":
                return Boolean.valueOf(value);
            default:
                throw new IllegalArgumentException("Unknown tag: " + type);
        }
    }

    static void write(File file, Map<String, Object> values) throws IOException {
        StringBuilder xml = new StringBuilder("<?xml version='1.0' encoding='utf-8' standalone='yes' ?>\n<map>\n");
        for (Map.Entry<String, Object> entry : values.entrySet()) {
            xml.append("    ").append(element(" name=\"" + escape(entry.getKey()) + "\"", entry.getValue())).append('\n');
        }
        file.getParentFile().mkdirs();
        File draft = new File(file.getPath() + ".new");
        try (OutputStream out = new FileOutputStream(draft)) {
            out.write(xml.append("</map>\n").toString().getBytes(StandardCharsets.UTF_8));
        }
        if (!draft.renameTo(file)) {
            throw new IOException("cannot rename " + draft);
        }
    }

    private static String element(String name, Object value) {
        if (value instanceof String) {
            return "<string" + name + ">" + escape(value) + "</string>";
        }
        if (value instanceof Set) {
            StringBuilder members = new StringBuilder();
            for (Object member : (Set<?>) value) {
                members.append("        ").append(element("", String.valueOf(member))).append('\n');
            }
            return "<set" + name + ">\n" + members + "    </set>";
        }
        String type = value instanceof Integer ? "int" : value.getClass().getSimpleName().toLowerCase(Locale.ROOT);
        return "<" + type + name + " value=\"" + value + "\" />";
    }

    private static String escape(Object text) {
        StringBuilder escaped = new StringBuilder();
        for (char c : String.valueOf(text).toCharArray()) {
            escaped.append(c < ' ' || "&<>\"".indexOf(c) >= 0 ? "&#" + (int) c + ";" : String.valueOf(c));
        }
        return escaped.toString();
    }

    private static String unescape(String text) {
        String named = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&#38;");
        StringBuffer plain = new StringBuffer();
        Matcher numbered = Pattern.compile("&#(\\d+);").matcher(named);
        while (numbered.find()) {
            numbered.appendReplacement(plain, "");
            plain.appendCodePoint(Integer.parseInt(numbered.group(1)));
        }
        return numbered.appendTail(plain).toString();
    }
}
