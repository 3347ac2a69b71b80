package clinit.system.database;

import android.database.sqlite.SQLiteAbortException;
import android.database.sqlite.SQLiteAccessPermException;
import android.database.sqlite.SQLiteBindOrColumnIndexOutOfRangeException;
import android.database.sqlite.SQLiteBlobTooBigException;
import android.database.sqlite.SQLiteCantOpenDatabaseException;
import android.database.sqlite.SQLiteConstraintException;
import android.database.sqlite.SQLiteDatabaseCorruptException;
import android.database.sqlite.SQLiteDatabaseLockedException;
import android.database.sqlite.SQLiteDatatypeMismatchException;
import android.database.sqlite.SQLiteDiskIOException;
import android.database.sqlite.SQLiteException;
import android.database.sqlite.SQLiteFullException;
import android.database.sqlite.SQLiteMisuseException;
import android.database.sqlite.SQLiteOutOfMemoryException;
import android.database.sqlite.SQLiteReadOnlyDatabaseException;
import android.database.sqlite.SQLiteTableLockedException;

/** SQLite itself. A value is null, a {@code Long}, a {@code Double}, a {@code String} or a {@code byte[]}. */
final class Sqlite {
    private Sqlite() {}

    static native long open(String path, boolean mayWrite, boolean mayCreate);

    static native void close(long connection);

    /** Returns the columns' names. {@code shape} gets the number of parameters, and 1 if the statement only reads. */
    static native String[] describe(long connection, String sql, int[] shape);

    /**
     * Returns the rows from {@code first} on, until they are over {@code budget} bytes. {@code count} gets the number of
     * rows that were stepped over, which with {@code countsAll} is all of them.
     */
    static native Object[][] run(long connection, String sql, Object[] arguments, int first, int budget, boolean countsAll, int[] count);

    /** The rows that the last statement changed, the last row id, and the rows changed since the connection opened. */
    static native long[] counters(long connection);

    /** For the runtime: the exception for one of SQLite's extended result codes. */
    private static SQLiteException failure(int code, String message) {
        String text = message + " (code " + code + ")";
        switch (code & 0xff) {
            case 3: return new SQLiteAccessPermException(text);
            case 4: return new SQLiteAbortException(text);
            case 5: return new SQLiteDatabaseLockedException(text);
            case 6: return new SQLiteTableLockedException(text);
            case 7: return new SQLiteOutOfMemoryException(text);
            case 8: return new SQLiteReadOnlyDatabaseException(text);
            case 10: return new SQLiteDiskIOException(text);
            case 11:
            case 26: return new SQLiteDatabaseCorruptException(text);
            case 13: return new SQLiteFullException(text);
            case 14: return new SQLiteCantOpenDatabaseException(text);
            case 18: return new SQLiteBlobTooBigException(text);
            case 19: return new SQLiteConstraintException(text);
            case 20: return new SQLiteDatatypeMismatchException(text);
            case 21: return new SQLiteMisuseException(text);
            case 25: return new SQLiteBindOrColumnIndexOutOfRangeException(text);
            default: return new SQLiteException(text);
        }
    }
}
