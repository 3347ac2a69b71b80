package android.os;

import clinit.Api;
import java.util.concurrent.CompletableFuture;

/** A thread with a looper. */
public class HandlerThread extends Thread {
    private final CompletableFuture<Looper> looper = new CompletableFuture<>();

    public HandlerThread(String name) {
        super(name);
    }

    /** All threads have one priority here. */
    public HandlerThread(String name, int priority) {
        this(name);
    }

    protected void onLooperPrepared() {}

    @Override
    public void run() {
        Looper.prepare();
        looper.complete(Looper.myLooper());
        onLooperPrepared();
        Looper.loop();
    }

    /** Null unless the thread is running. */
    public Looper getLooper() {
        return isAlive() ? looper.join() : null;
    }

    public boolean quit() {
        Looper running = getLooper();
        if (running != null) {
            running.quit();
        }
        return running != null;
    }

    @Api(from = 18)
    public boolean quitSafely() {
        Looper running = getLooper();
        if (running != null) {
            running.quitSafely();
        }
        return running != null;
    }
}
