package clinit.system.graphics;

import android.graphics.PointF;
import clinit.system.Handles;
import clinit.system.Implements;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code PathParser}: a path in SVG's notation. Path data is kept as its text. */
@Implements(value = "android.util.PathParser", ignoring = "interpolatePathData")
final class PathText {
    private static final String COMMANDS = "MLHVCSQTAZ";
    private static final int[] OPERANDS = {2, 2, 1, 1, 6, 4, 4, 2, 7, 0};
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");

    private PathText() {}

    static long createEmptyPathData() {
        return createPathDataFromString("");
    }

    static long createPathDataFromString(String text) {
        return Handles.add(new StringBuilder(text));
    }

    static long createPathData(long source) {
        return createPathDataFromString(text(source));
    }

    private static String text(long data) {
        return Handles.<StringBuilder>get(data).toString();
    }

    static void setPathData(long data, long source) {
        Handles.<StringBuilder>get(data).replace(0, Integer.MAX_VALUE, text(source));
    }

    static void finalize(long data) {
        Handles.free(data);
    }

    /** Two paths can be blended if they have the same commands, with as many numbers. */
    static boolean canMorph(long from, long to) {
        return shapeOf(text(from)).equals(shapeOf(text(to)));
    }

    private static String shapeOf(String text) {
        return NUMBER.matcher(text).replaceAll("0").replaceAll("[\\s,]", "");
    }

    static void createPathFromPathData(long path, long data) {
        Polyline.reset(path);
        parseStringForPath(path, text(data));
    }

    static void parseStringForPath(long handle, String text) {
        Polyline path = Polyline.path(handle);
        PointF control = null;
        for (String command : text.trim().split("(?i)(?=[" + COMMANDS + "])")) {
            int kind = command.isEmpty() ? -1 : COMMANDS.indexOf(Character.toUpperCase(command.charAt(0)));
            if (kind < 0) {
                throw new IllegalArgumentException("Path string cannot be parsed: " + text);
            }
            List<Float> numbers = new ArrayList<>();
            for (Matcher number = NUMBER.matcher(command); number.find(); ) {
                numbers.add(Float.valueOf(number.group()));
            }
            char letter = COMMANDS.charAt(kind);
            if (letter == 'Z') {
                path.close();
            }
            for (int first = 0; letter != 'Z' && first + OPERANDS[kind] <= numbers.size(); first += OPERANDS[kind]) {
                boolean isRelative = Character.isLowerCase(command.charAt(0));
                control = add(path, letter == 'M' && first > 0 ? 'L' : letter, isRelative, numbers.subList(first, first + OPERANDS[kind]), control);
            }
        }
    }

    /** Returns the segment's last control point, which a smooth curve after it mirrors. */
    private static PointF add(Polyline path, char letter, boolean isRelative, List<Float> numbers, PointF control) {
        PointF last = path.last();
        PointF origin = isRelative ? last : new PointF();
        List<PointF> points = new ArrayList<>();
        if (letter == 'S' || letter == 'T') {
            points.add(control == null ? last : new PointF(2 * last.x - control.x, 2 * last.y - control.y));
        } else if (letter == 'H' || letter == 'V') {
            points.add(letter == 'H' ? new PointF(origin.x + numbers.get(0), last.y) : new PointF(last.x, origin.y + numbers.get(0)));
        }
        path.hasShape |= letter == 'A';
        for (int i = letter == 'A' ? 5 : 0; i + 1 < numbers.size(); i += 2) {
            points.add(new PointF(origin.x + numbers.get(i), origin.y + numbers.get(i + 1)));
        }
        if (letter == 'M') {
            path.moveTo(points.get(0));
        } else {
            path.curveTo(points.toArray(new PointF[0]));
        }
        return points.size() < 2 ? null : points.get(points.size() - 2);
    }
}
