package android.app;

import android.content.Context;
import android.content.Intent;
import android.os.Bundle;

/** The steps of starting components. Plugin frameworks put a subclass in {@code ActivityThread.mInstrumentation}. */
public class Instrumentation {
    public Application newApplication(ClassLoader cl, String className, Context context)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        Application application = ActivityThread.components().application(cl, className);
        application.attach(context);
        return application;
    }

    public static Application newApplication(Class<?> clazz, Context context)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        Application application = (Application) clazz.newInstance();
        application.attach(context);
        return application;
    }

    public void callApplicationOnCreate(Application app) {
        app.onCreate();
    }

    public Activity newActivity(ClassLoader cl, String className, Intent intent)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        return ActivityThread.components().activity(cl, className, intent);
    }

    public void callActivityOnCreate(Activity activity, Bundle icicle) {
        activity.onCreate(icicle);
    }
}
