package clinit;

import android.app.ActivityThread;
import android.content.Context;
import java.io.File;
import java.lang.reflect.Field;

/** For {@code clinit patch --prove}: talks to the installer that the running app has. A reason is null if all is well. */
final class InstallerProbe {
    private static final String INSTALLER = "clinit.hotfix.HotFix";

    private InstallerProbe() {}

    static String stage(String bundle, String publicKey) throws ReflectiveOperationException {
        Class<?> installer = load(INSTALLER);
        if (installer == null) {
            return "the app has no class " + INSTALLER;
        }
        Object result = installer
                .getMethod("stage", Context.class, File.class, String.class)
                .invoke(null, ActivityThread.currentApplication(), new File(bundle), publicKey);
        return reasonOf(result);
    }

    static String whyUnpatched() throws ReflectiveOperationException {
        Field applied = load(INSTALLER).getDeclaredField("applied");
        applied.setAccessible(true);
        return applied.get(null) == null ? "the app does not call HotFix.apply" : reasonOf(applied.get(null));
    }

    /** As the app's components would get the class. Null if they cannot. */
    static Class<?> load(String name) {
        try {
            return ActivityThread.currentApplication().getClassLoader().loadClass(name);
        } catch (ClassNotFoundException | LinkageError failure) {
            return null;
        }
    }

    private static String reasonOf(Object result) throws ReflectiveOperationException {
        return (Boolean) result.getClass().getMethod("succeeded").invoke(result) ? null : result.toString();
    }
}
