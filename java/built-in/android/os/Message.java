package android.os;

/** What a {@link Handler} is sent. There is no pool, so each {@code obtain} makes a new one. */
public final class Message {
    public int what;
    public int arg1;
    public int arg2;
    public Object obj;
    long when;
    Handler target;
    Runnable callback;

    public Message() {}

    public static Message obtain() {
        return new Message();
    }

    public static Message obtain(Handler h) {
        return obtain(h, 0);
    }

    public static Message obtain(Handler h, Runnable callback) {
        Message message = obtain(h);
        message.callback = callback;
        return message;
    }

    public static Message obtain(Handler h, int what) {
        return obtain(h, what, null);
    }

    public static Message obtain(Handler h, int what, Object obj) {
        return obtain(h, what, 0, 0, obj);
    }

    public static Message obtain(Handler h, int what, int arg1, int arg2) {
        return obtain(h, what, arg1, arg2, null);
    }

    public static Message obtain(Handler h, int what, int arg1, int arg2, Object obj) {
        Message message = new Message();
        message.target = h;
        message.what = what;
        message.arg1 = arg1;
        message.arg2 = arg2;
        message.obj = obj;
        return message;
    }

    public Handler getTarget() {
        return target;
    }

    public Runnable getCallback() {
        return callback;
    }

    public long getWhen() {
        return when;
    }

    public void sendToTarget() {
        target.sendMessage(this);
    }

    public void recycle() {
        what = arg1 = arg2 = 0;
        obj = null;
        target = null;
        callback = null;
    }
}
