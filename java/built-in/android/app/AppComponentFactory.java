package android.app;

import android.content.ContentProvider;
import android.content.Intent;
import android.content.pm.ApplicationInfo;
import clinit.Api;

/** Lets a manifest name the class that makes the app's components and, later, its loader. */
@Api(from = 28)
public class AppComponentFactory {
    @Api(from = 29)
    public ClassLoader instantiateClassLoader(ClassLoader cl, ApplicationInfo aInfo) {
        return cl;
    }

    public Application instantiateApplication(ClassLoader cl, String className)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        return (Application) Components.make(cl, className);
    }

    public Activity instantiateActivity(ClassLoader cl, String className, Intent intent)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        return (Activity) Components.make(cl, className);
    }

    public ContentProvider instantiateProvider(ClassLoader cl, String className)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        return (ContentProvider) Components.make(cl, className);
    }
}
