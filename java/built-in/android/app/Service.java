package android.app;

import android.content.ContextWrapper;

/** Lets an app's services link, so that their methods can be called. None is ever started or bound. */
public abstract class Service extends ContextWrapper {
    public Service() {
        super(null);
    }

    public final Application getApplication() {
        return (Application) getApplicationContext();
    }

    public void onCreate() {}

    public void onDestroy() {}
}
