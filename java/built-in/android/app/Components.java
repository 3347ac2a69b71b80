package android.app;

import android.content.ContentProvider;
import android.content.Intent;
import android.content.pm.ApplicationInfo;
import android.util.Log;
import clinit.Api;

/** Makes an app's components: through its {@link AppComponentFactory} at the levels that have one, and directly before. */
final class Components {
    @Api(from = 28) private AppComponentFactory factory;

    static Object make(ClassLoader loader, String className)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        return loader.loadClass(className).newInstance();
    }

    /** Returns the loader that the app will use. */
    @Api(to = 27, as = "prepare")
    ClassLoader prepare14(ClassLoader loader, ApplicationInfo info) {
        return loader;
    }

    @Api(from = 28, to = 28, as = "prepare")
    ClassLoader prepare28(ClassLoader loader, ApplicationInfo info) {
        makeFactory(loader, info);
        return loader;
    }

    @Api(from = 29)
    ClassLoader prepare(ClassLoader loader, ApplicationInfo info) {
        makeFactory(loader, info);
        return factory.instantiateClassLoader(loader, info);
    }

    @Api(from = 28)
    private void makeFactory(ClassLoader loader, ApplicationInfo info) {
        factory = new AppComponentFactory();
        try {
            if (info.appComponentFactory != null) {
                factory = (AppComponentFactory) make(loader, info.appComponentFactory);
            }
        } catch (ReflectiveOperationException e) {
            Log.e("LoadedApk", "Unable to instantiate appComponentFactory", e);
        }
    }

    @Api(to = 27, as = "application")
    Application application14(ClassLoader loader, String className)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        return (Application) make(loader, className);
    }

    @Api(from = 28)
    Application application(ClassLoader loader, String className)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        return factory.instantiateApplication(loader, className);
    }

    @Api(to = 27, as = "activity")
    Activity activity14(ClassLoader loader, String className, Intent intent)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        return (Activity) make(loader, className);
    }

    @Api(from = 28)
    Activity activity(ClassLoader loader, String className, Intent intent)
            throws InstantiationException, IllegalAccessException, ClassNotFoundException {
        return factory.instantiateActivity(loader, className, intent);
    }

    @Api(to = 27, as = "provider")
    ContentProvider provider14(ClassLoader loader, String className) throws ReflectiveOperationException {
        return (ContentProvider) make(loader, className);
    }

    @Api(from = 28)
    ContentProvider provider(ClassLoader loader, String className) throws ReflectiveOperationException {
        return factory.instantiateProvider(loader, className);
    }
}
