package android.os;

import clinit.Api;
import java.util.Objects;

/** Sends messages to a looper, and handles them there. Tinker also calls one directly, as a fence against inlining. */
public class Handler {
    public interface Callback {
        boolean handleMessage(Message msg);
    }

    final Looper mLooper;
    final Callback mCallback;

    public Handler() {
        this((Callback) null);
    }

    public Handler(Callback callback) {
        this(ownLooper(), callback);
    }

    public Handler(Looper looper) {
        this(looper, null);
    }

    public Handler(Looper looper, Callback callback) {
        mLooper = Objects.requireNonNull(looper, "looper == null");
        mCallback = callback;
    }

    /** No queue has a barrier here, so this is a handler like any other. */
    @Api(from = 28)
    public static Handler createAsync(Looper looper) {
        return new Handler(looper);
    }

    private static Looper ownLooper() {
        if (Looper.myLooper() == null) {
            throw new RuntimeException(
                    "Can't create handler inside thread " + Thread.currentThread() + " that has not called Looper.prepare()");
        }
        return Looper.myLooper();
    }

    public void handleMessage(Message msg) {}

    public void dispatchMessage(Message msg) {
        if (msg.callback != null) {
            msg.callback.run();
        } else if (mCallback == null || !mCallback.handleMessage(msg)) {
            handleMessage(msg);
        }
    }

    public final Looper getLooper() {
        return mLooper;
    }

    public final Message obtainMessage() {
        return Message.obtain(this);
    }

    public final Message obtainMessage(int what) {
        return Message.obtain(this, what);
    }

    public final Message obtainMessage(int what, Object obj) {
        return Message.obtain(this, what, obj);
    }

    public final boolean post(Runnable r) {
        return postDelayed(r, 0);
    }

    public final boolean postDelayed(Runnable r, long delayMillis) {
        return sendMessageDelayed(Message.obtain(this, r), delayMillis);
    }

    public final boolean sendEmptyMessage(int what) {
        return sendMessage(obtainMessage(what));
    }

    public final boolean sendMessage(Message msg) {
        return sendMessageDelayed(msg, 0);
    }

    public final boolean sendMessageDelayed(Message msg, long delayMillis) {
        return sendMessageAtTime(msg, SystemClock.uptimeMillis() + Math.max(0, delayMillis));
    }

    public boolean sendMessageAtTime(Message msg, long uptimeMillis) {
        msg.target = this;
        msg.when = uptimeMillis;
        return mLooper.mQueue.enqueue(msg);
    }

    public final void removeCallbacks(Runnable r) {
        if (r != null) {
            mLooper.mQueue.remove(this, r, 0);
        }
    }

    public final void removeMessages(int what) {
        mLooper.mQueue.remove(this, null, what);
    }
}
