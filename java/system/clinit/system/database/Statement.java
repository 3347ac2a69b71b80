package clinit.system.database;

import android.database.sqlite.SQLiteDatabase;
import android.database.sqlite.SQLiteDoneException;
import android.database.sqlite.SQLiteException;
import clinit.system.Handles;
import clinit.system.Implements;
import clinit.system.Members;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Pattern;

/** A prepared statement, and the natives of {@code SQLiteConnection}. */
@Implements(
        value = {"android.database.sqlite.SQLiteConnection", "android.database.sqlite.SQLiteGlobal"},
        ignoring = {"registerLocalizedCollators", "resetCancel", "getDbLookaside", "releaseMemory", "updatesTempOnly"})
final class Statement {
    private static final int CHANGES = 0;
    private static final int LAST_ROW_ID = 1;
    private static final int TOTAL_CHANGES = 2;

    private final String sql;
    private final String[] columns;
    private final Object[] arguments;
    private final boolean onlyReads;

    private Statement(long connection, String sql) {
        int[] shape = new int[2];
        this.sql = sql;
        columns = Sqlite.describe(connection, sql, shape);
        arguments = new Object[shape[0]];
        onlyReads = shape[1] != 0;
    }

    private static Statement statement(long handle) {
        return Handles.get(handle);
    }

    static long open(String path, int flags) {
        boolean mayCreate = (flags & SQLiteDatabase.CREATE_IF_NECESSARY) != 0;
        return Sqlite.open(path, mayCreate || (flags & SQLiteDatabase.OPEN_READONLY) == 0, mayCreate);
    }

    static void close(long connection) {
        Sqlite.close(connection);
    }

    static long prepareStatement(long connection, String sql) {
        try {
            return Handles.add(new Statement(connection, firstStatement(sql)));
        } catch (SQLiteException failure) {
            throw Members.<SQLiteException>create(failure.getClass(), failure.getMessage() + ": , while compiling: " + sql);
        }
    }

    /** Android runs only the first of several statements. In a trigger, semicolons come before the one that ends it. */
    private static String firstStatement(String sql) {
        boolean isTrigger = sql.indexOf(';') >= 0 && Pattern.compile("(?i)\\s*create\\s+(temp\\w*\\s+)?trigger\\b").matcher(sql).lookingAt();
        for (int at = 0; at < sql.length(); at++) {
            int quote = "'\"`[".indexOf(sql.charAt(at));
            String closer = quote >= 0 ? "'\"`]".substring(quote, quote + 1) : sql.startsWith("--", at) ? "\n" : sql.startsWith("/*", at) ? "*/" : null;
            if (closer != null) {
                at = sql.indexOf(closer, at + 1);
                if (at < 0) {
                    break;
                }
            } else if (sql.charAt(at) == ';' && (!isTrigger || sql.substring(0, at).matches("(?is).*;\\s*end\\s*"))) {
                return sql.substring(0, at);
            }
        }
        return sql;
    }

    static void finalizeStatement(long connection, long handle) {
        Handles.free(handle);
    }

    static int getParameterCount(long connection, long handle) {
        return statement(handle).arguments.length;
    }

    static boolean isReadOnly(long connection, long handle) {
        return statement(handle).onlyReads;
    }

    static int getColumnCount(long connection, long handle) {
        return statement(handle).columns.length;
    }

    static String getColumnName(long connection, long handle, int index) {
        return statement(handle).columns[index];
    }

    static void bindNull(long connection, long handle, int position) {
        statement(handle).arguments[position - 1] = null;
    }

    static void bindLong(long connection, long handle, int position, long value) {
        statement(handle).arguments[position - 1] = value;
    }

    static void bindDouble(long connection, long handle, int position, double value) {
        statement(handle).arguments[position - 1] = value;
    }

    static void bindString(long connection, long handle, int position, String value) {
        statement(handle).arguments[position - 1] = value;
    }

    static void bindBlob(long connection, long handle, int position, byte[] value) {
        statement(handle).arguments[position - 1] = value;
    }

    static void resetStatementAndClearBindings(long connection, long handle) {
        Arrays.fill(statement(handle).arguments, null);
    }

    /** Null if the statement gives none. */
    private static Object[] firstRow(long connection, long handle) {
        Statement statement = statement(handle);
        Object[][] rows = Sqlite.run(connection, statement.sql, statement.arguments, 0, 0, false, new int[1]);
        return rows.length == 0 ? null : rows[0];
    }

    static void execute(long connection, long handle) {
        execute(connection, handle, false);
    }

    static void execute(long connection, long handle, boolean mayGiveRows) {
        if (firstRow(connection, handle) != null && !mayGiveRows) {
            throw new SQLiteException("Queries can be performed using SQLiteDatabase query or rawQuery methods only.");
        }
    }

    static long executeForChangedRowCount(long connection, long handle) {
        execute(connection, handle);
        return changes(connection);
    }

    static long executeForLastInsertedRowId(long connection, long handle) {
        return executeForChangedRowCount(connection, handle) > 0 ? lastInsertRowId(connection) : -1;
    }

    private static Object singleValue(long connection, long handle) {
        Object[] row = firstRow(connection, handle);
        if (row == null) {
            throw new SQLiteDoneException();
        }
        return row[0];
    }

    static long executeForLong(long connection, long handle) {
        return Window.asLong(singleValue(connection, handle));
    }

    static String executeForString(long connection, long handle) {
        Object value = singleValue(connection, handle);
        return value instanceof byte[] ? new String((byte[]) value, StandardCharsets.UTF_8) : Objects.toString(value, null);
    }

    /** Returns the window's first row in the high half, and the number of rows in the low. */
    static long executeForCursorWindow(long connection, long handle, long windowHandle, int first, int needed, boolean countsAll) {
        Statement statement = statement(handle);
        Window window = Handles.get(windowHandle);
        int[] count = new int[1];
        Object[][] rows = Sqlite.run(connection, statement.sql, statement.arguments, first, window.capacity, countsAll, count);
        boolean isTooEarly = needed >= first + rows.length && needed > first && rows.length > 0 && statement.onlyReads;
        if (isTooEarly) {
            return executeForCursorWindow(connection, handle, windowHandle, needed, needed, countsAll);
        }
        window.fill(statement.columns.length, rows);
        return (long) first << 32 | count[0];
    }

    static long changes(long connection) {
        return Sqlite.counters(connection)[CHANGES];
    }

    static long lastInsertRowId(long connection) {
        return Sqlite.counters(connection)[LAST_ROW_ID];
    }

    static long totalChanges(long connection) {
        return Sqlite.counters(connection)[TOTAL_CHANGES];
    }
}
