package android.os;

import clinit.Api;
import clinit.Idleness;

/** Runs one thread's messages. */
public final class Looper {
    private static final ThreadLocal<Looper> sThreadLocal = new ThreadLocal<>();
    private static volatile Looper sMainLooper;

    final MessageQueue mQueue = new MessageQueue();
    private final Thread mThread = Thread.currentThread();

    private Looper() {}

    public static void prepare() {
        if (myLooper() != null) {
            throw new RuntimeException("Only one Looper may be created per thread");
        }
        sThreadLocal.set(new Looper());
    }

    public static void prepareMainLooper() {
        prepare();
        if (sMainLooper != null) {
            throw new IllegalStateException("The main Looper has already been prepared.");
        }
        sMainLooper = myLooper();
    }

    /** Null outside an app. */
    public static Looper getMainLooper() {
        return sMainLooper;
    }

    public static Looper myLooper() {
        return sThreadLocal.get();
    }

    public static void loop() {
        Looper looper = myLooper();
        if (looper == null) {
            throw new RuntimeException("No Looper; Looper.prepare() wasn't called on this thread.");
        }
        while (!looper.mQueue.isDone()) {
            Message message = looper.mQueue.next(Long.MAX_VALUE);
            if (message != null) {
                message.target.dispatchMessage(message);
            }
        }
    }

    /** Runs the main thread's messages, and ends the process once the app is idle. */
    public static void loopUntilIdle() {
        MessageQueue queue = sMainLooper.mQueue;
        Idleness idleness = new Idleness();
        while (!idleness.othersAreIdle() || queue.hasMessageBy(idleness.horizon)) {
            Message message = queue.next(Idleness.CHECK_MILLIS);
            if (message != null) {
                message.target.dispatchMessage(message);
            }
        }
        idleness.endProcess();
    }

    public Thread getThread() {
        return mThread;
    }

    public void quit() {
        quitAt(Long.MIN_VALUE);
    }

    /** Messages that are already due are still handled. */
    @Api(from = 18)
    public void quitSafely() {
        quitAt(SystemClock.uptimeMillis());
    }

    private void quitAt(long when) {
        if (this == sMainLooper) {
            throw new IllegalStateException("Main thread not allowed to quit.");
        }
        mQueue.quit(when);
    }
}
