package android.app;

import android.content.Context;
import android.content.ContextWrapper;
import android.os.Bundle;
import clinit.Api;
import java.util.ArrayList;

/** The first object of an app's own that a process makes. */
public class Application extends ContextWrapper {
    public LoadedApk mLoadedApk;
    private final ArrayList<ActivityLifecycleCallbacks> mActivityLifecycleCallbacks = new ArrayList<>();

    public Application() {
        super(null);
    }

    final void attach(Context context) {
        attachBaseContext(context);
        mLoadedApk = ContextImpl.getImpl(context).mPackageInfo;
    }

    public void onCreate() {}

    public void onTerminate() {}

    public void onLowMemory() {}

    public void onTrimMemory(int level) {}

    @Api(from = 28)
    public static String getProcessName() {
        return ActivityThread.currentProcessName();
    }

    public void registerActivityLifecycleCallbacks(ActivityLifecycleCallbacks callback) {
        mActivityLifecycleCallbacks.add(callback);
    }

    public void unregisterActivityLifecycleCallbacks(ActivityLifecycleCallbacks callback) {
        mActivityLifecycleCallbacks.remove(callback);
    }

    void dispatchActivityCreated(Activity activity, Bundle savedInstanceState) {
        for (ActivityLifecycleCallbacks callback : new ArrayList<>(mActivityLifecycleCallbacks)) {
            callback.onActivityCreated(activity, savedInstanceState);
        }
    }

    /** An activity's life ends here with its creation, so only the first of these is called. */
    public interface ActivityLifecycleCallbacks {
        void onActivityCreated(Activity activity, Bundle savedInstanceState);

        void onActivityStarted(Activity activity);

        void onActivityResumed(Activity activity);

        void onActivityPaused(Activity activity);

        void onActivityStopped(Activity activity);

        void onActivitySaveInstanceState(Activity activity, Bundle outState);

        void onActivityDestroyed(Activity activity);
    }
}
