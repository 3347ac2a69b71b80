package android.os;

import clinit.Api;

/** Runs one thread's messages. */
public final class Looper {
    private static final long TIMER_HORIZON_MS = 2000;
    private static final long IDLE_CHECK_MS = 10;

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

    /**
     * The runtime's entry after an app has started. Where a device would wait for the user, the app is done. Only early
     * timers are waited for, since many an app has one that repeats.
     */
    static void loopUntilIdle() {
        MessageQueue queue = sMainLooper.mQueue;
        long horizon = SystemClock.uptimeMillis() + TIMER_HORIZON_MS;
        while (!othersAreIdle(horizon - SystemClock.uptimeMillis()) || queue.hasMessageBy(horizon)) {
            Message message = queue.next(IDLE_CHECK_MS);
            if (message != null) {
                message.target.dispatchMessage(message);
            }
        }
    }

    /** Whether every other thread, daemons aside, waits to be woken and has no timeout due in this time. */
    private static native boolean othersAreIdle(long millis);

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
