package android.content;

/** Lets an app's receivers link, so that their methods can be called. Nothing is ever broadcast. */
public abstract class BroadcastReceiver {
    public abstract void onReceive(Context context, Intent intent);
}
