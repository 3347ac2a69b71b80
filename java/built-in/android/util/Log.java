package android.util;

import clinit.Device;
import java.io.PrintWriter;
import java.io.StringWriter;

/** The log, written to standard error in logcat's {@code tag} format: {@code I/Tag: message}. */
public final class Log {
    public static final int VERBOSE = 2;
    public static final int DEBUG = 3;
    public static final int INFO = 4;
    public static final int WARN = 5;
    public static final int ERROR = 6;
    public static final int ASSERT = 7;

    private Log() {}

    public static int v(String tag, String msg) {
        return println(VERBOSE, tag, msg);
    }

    public static int v(String tag, String msg, Throwable tr) {
        return println(VERBOSE, tag, withTrace(msg, tr));
    }

    public static int d(String tag, String msg) {
        return println(DEBUG, tag, msg);
    }

    public static int d(String tag, String msg, Throwable tr) {
        return println(DEBUG, tag, withTrace(msg, tr));
    }

    public static int i(String tag, String msg) {
        return println(INFO, tag, msg);
    }

    public static int i(String tag, String msg, Throwable tr) {
        return println(INFO, tag, withTrace(msg, tr));
    }

    public static int w(String tag, String msg) {
        return println(WARN, tag, msg);
    }

    public static int w(String tag, String msg, Throwable tr) {
        return println(WARN, tag, withTrace(msg, tr));
    }

    public static int w(String tag, Throwable tr) {
        return println(WARN, tag, getStackTraceString(tr));
    }

    public static int e(String tag, String msg) {
        return println(ERROR, tag, msg);
    }

    public static int e(String tag, String msg, Throwable tr) {
        return println(ERROR, tag, withTrace(msg, tr));
    }

    public static int wtf(String tag, String msg) {
        return e(tag, msg);
    }

    public static int wtf(String tag, Throwable tr) {
        return e(tag, tr.getMessage(), tr);
    }

    public static int wtf(String tag, String msg, Throwable tr) {
        return e(tag, msg, tr);
    }

    /** The default threshold of every tag is {@link #INFO}. */
    public static boolean isLoggable(String tag, int level) {
        return level >= INFO;
    }

    public static String getStackTraceString(Throwable tr) {
        StringWriter trace = new StringWriter();
        if (tr != null) {
            tr.printStackTrace(new PrintWriter(trace));
        }
        return trace.toString();
    }

    public static int println(int priority, String tag, String msg) {
        return Device.log(priority, tag, msg);
    }

    private static String withTrace(String msg, Throwable tr) {
        return msg + "\n" + getStackTraceString(tr);
    }
}
