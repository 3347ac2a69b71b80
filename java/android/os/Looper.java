package android.os;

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
        for (Message message = looper.mQueue.next(); message != null; message = looper.mQueue.next()) {
            message.target.dispatchMessage(message);
        }
    }

    /** The runtime's entry after an app has started: where a device would wait for more, the app is done. */
    static void loopUntilIdle() {
        for (Message message = sMainLooper.mQueue.poll(); message != null; message = sMainLooper.mQueue.poll()) {
            message.target.dispatchMessage(message);
        }
    }

    public Thread getThread() {
        return mThread;
    }

    public void quit() {
        if (this == sMainLooper) {
            throw new IllegalStateException("Main thread not allowed to quit.");
        }
        mQueue.quit();
    }
}
