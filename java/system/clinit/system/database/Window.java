package clinit.system.database;

import android.database.CharArrayBuffer;
import android.database.DatabaseUtils;
import android.database.sqlite.SQLiteException;
import clinit.system.Handles;
import clinit.system.Implements;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Some rows of a query's result, and the natives of {@code CursorWindow}. */
@Implements("android.database.CursorWindow")
final class Window {
    /** What C's {@code strtoll} and {@code strtod} would read of a text. */
    private static final String INTEGER = "\\s*([+-]?\\d{1,19})";
    private static final String REAL = "\\s*([+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?)";

    /** In bytes. */
    final int capacity;

    private final String name;
    private final List<Object[]> rows = new ArrayList<>();
    private int columns;

    private Window(String name, int capacity) {
        this.name = name;
        this.capacity = capacity;
    }

    void fill(int newColumns, Object[][] newRows) {
        columns = newColumns;
        rows.clear();
        Collections.addAll(rows, newRows);
    }

    static long asLong(Object value) {
        return value instanceof String ? new BigInteger(leading(INTEGER, value)).longValue() : value instanceof Number ? ((Number) value).longValue() : 0;
    }

    private static String leading(String pattern, Object text) {
        Matcher matcher = Pattern.compile(pattern).matcher((String) text);
        return matcher.lookingAt() ? matcher.group(1) : "0";
    }

    private static Window window(long handle) {
        return Handles.get(handle);
    }

    static long create(String name, int capacity) {
        return Handles.add(new Window(name, capacity));
    }

    static void dispose(long handle) {
        Handles.free(handle);
    }

    static String getName(long handle) {
        return window(handle).name;
    }

    static void clear(long handle) {
        window(handle).fill(0, new Object[0][]);
    }

    static int getNumRows(long handle) {
        return window(handle).rows.size();
    }

    static void setNumColumns(long handle, int columns) {
        window(handle).columns = columns;
    }

    static void allocRow(long handle) {
        window(handle).rows.add(new Object[window(handle).columns]);
    }

    static void freeLastRow(long handle) {
        window(handle).rows.remove(getNumRows(handle) - 1);
    }

    private static boolean has(long handle, int row, int column) {
        return row >= 0 && row < getNumRows(handle) && column >= 0 && column < window(handle).columns;
    }

    private static Object field(long handle, int row, int column) {
        if (!has(handle, row, column)) {
            throw new IllegalStateException("Couldn't read row " + row + ", col " + column
                    + " from CursorWindow.  Make sure the Cursor is initialized correctly before accessing data from it.");
        }
        return window(handle).rows.get(row)[column];
    }

    private static Object fieldUnlessBlob(long handle, int row, int column, String wanted) {
        Object value = field(handle, row, column);
        if (value instanceof byte[]) {
            throw new SQLiteException("Unable to convert BLOB to " + wanted);
        }
        return value;
    }

    static int getType(long handle, int row, int column) {
        return DatabaseUtils.getTypeOfObject(has(handle, row, column) ? field(handle, row, column) : null);
    }

    static long getLong(long handle, int row, int column) {
        return asLong(fieldUnlessBlob(handle, row, column, "long"));
    }

    static double getDouble(long handle, int row, int column) {
        Object value = fieldUnlessBlob(handle, row, column, "double");
        return value instanceof String ? Double.parseDouble(leading(REAL, value)) : value == null ? 0 : ((Number) value).doubleValue();
    }

    static String getString(long handle, int row, int column) {
        Object value = fieldUnlessBlob(handle, row, column, "string");
        return value instanceof Double ? withSixDigits((Double) value) : Objects.toString(value, null);
    }

    /** As C's {@code %g}, which unlike Java's drops trailing zeros. */
    private static String withSixDigits(double number) {
        String text = String.format(Locale.US, "%g", number);
        return text.contains(".") ? text.replaceFirst("\\.?0*(e|$)", "$1") : text;
    }

    /** A device gives a text with the zero that ends it. */
    static byte[] getBlob(long handle, int row, int column) {
        Object value = field(handle, row, column);
        if (value instanceof Number) {
            throw new SQLiteException((value instanceof Long ? "INTEGER" : "FLOAT") + " data in nativeGetBlob ");
        }
        return value instanceof String ? (value + "\0").getBytes(StandardCharsets.UTF_8) : value == null ? null : ((byte[]) value).clone();
    }

    static void copyStringToBuffer(long handle, int row, int column, CharArrayBuffer buffer) {
        buffer.data = Objects.toString(getString(handle, row, column), "").toCharArray();
        buffer.sizeCopied = buffer.data.length;
    }

    private static boolean put(long handle, Object value, int row, int column) {
        boolean fits = has(handle, row, column);
        if (fits) {
            window(handle).rows.get(row)[column] = value;
        }
        return fits;
    }

    static boolean putNull(long handle, int row, int column) {
        return put(handle, null, row, column);
    }

    static boolean putLong(long handle, long value, int row, int column) {
        return put(handle, value, row, column);
    }

    static boolean putDouble(long handle, double value, int row, int column) {
        return put(handle, value, row, column);
    }

    static boolean putString(long handle, String value, int row, int column) {
        return put(handle, value, row, column);
    }

    static boolean putBlob(long handle, byte[] value, int row, int column) {
        return put(handle, value.clone(), row, column);
    }
}
