package android.view;

import android.os.Handler;
import android.os.Looper;
import clinit.Api;

/** Frames at 60 Hz with nothing to draw. AndroidX puts off some of its start-up until the first. */
@Api(from = 16)
public final class Choreographer {
    private static final long FRAME_MS = 16;
    private static final ThreadLocal<Choreographer> INSTANCES = new ThreadLocal<>();

    private final Handler handler = new Handler();

    private Choreographer() {}

    public static Choreographer getInstance() {
        if (Looper.myLooper() == null) {
            throw new IllegalStateException("The current thread must have a looper!");
        }
        if (INSTANCES.get() == null) {
            INSTANCES.set(new Choreographer());
        }
        return INSTANCES.get();
    }

    public void postFrameCallback(FrameCallback callback) {
        handler.postDelayed(() -> callback.doFrame(System.nanoTime()), FRAME_MS);
    }

    @Api(from = 16)
    public interface FrameCallback {
        void doFrame(long frameTimeNanos);
    }
}
