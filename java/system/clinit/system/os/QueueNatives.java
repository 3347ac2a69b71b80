package clinit.system.os;

import android.os.Looper;
import android.os.SystemClock;
import clinit.Idleness;
import clinit.system.Handles;
import clinit.system.Implements;

/** {@code MessageQueue}: the waiting that a device does with {@code epoll}. */
@Implements("android.os.MessageQueue")
public final class QueueNatives {
    /** The main thread's, once the app has started. */
    private static volatile Idleness idleness;

    private boolean isWoken;
    private volatile boolean isPolling;

    private QueueNatives() {}

    /** From now on, the process ends when the main thread would wait and nothing else is going on. */
    public static void endWhenIdle() {
        idleness = new Idleness();
    }

    static long init() {
        return Handles.add(new QueueNatives());
    }

    static void destroy(long handle) {
        Handles.free(handle);
    }

    static boolean isPolling(long handle) {
        return Handles.<QueueNatives>get(handle).isPolling;
    }

    static boolean isIdling(long handle) {
        return isPolling(handle);
    }

    static void wake(long handle) {
        QueueNatives queue = Handles.get(handle);
        synchronized (queue) {
            queue.isWoken = true;
            queue.notifyAll();
        }
    }

    /** A negative timeout is for ever. */
    static void pollOnce(long handle, int timeoutMillis) {
        QueueNatives queue = Handles.get(handle);
        long due = timeoutMillis < 0 ? Long.MAX_VALUE : SystemClock.uptimeMillis() + timeoutMillis;
        Idleness watch = Looper.myLooper() == Looper.getMainLooper() ? idleness : null;
        // A device's looper waits in native code, which leaves an interrupt pending.
        boolean isInterrupted = Thread.interrupted();
        queue.isPolling = true;
        while (queue.mustWaitUntil(due)) {
            if (watch != null && !watch.waitsFor(due) && watch.othersAreIdle() && queue.mustWaitUntil(due)) {
                watch.endProcess();
            }
            long left = Math.max(1, due - SystemClock.uptimeMillis());
            isInterrupted |= queue.await(watch != null ? Math.min(left, Idleness.CHECK_MILLIS) : timeoutMillis < 0 ? 0 : left);
        }
        synchronized (queue) {
            queue.isWoken = false;
        }
        queue.isPolling = false;
        if (isInterrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized boolean mustWaitUntil(long due) {
        return !isWoken && SystemClock.uptimeMillis() < due;
    }

    /** Returns whether the thread was interrupted. */
    private synchronized boolean await(long millis) {
        try {
            if (!isWoken) {
                wait(millis);
            }
            return false;
        } catch (InterruptedException interrupt) {
            return true;
        }
    }
}
