package shop;

import dalvik.system.PathClassLoader;
import java.io.File;
import java.lang.reflect.InvocationTargetException;

/** Launches the app twice: as it shipped, and after a patch has arrived. */
public final class Main {
    public static void main(String[] args) throws Exception {
        File app = new File(System.getProperty("java.class.path"));
        System.out.println("As shipped:");
        launch(app, null);
        System.out.println("With patch.dex in front of dexElements:");
        launch(app, new File(app.getParentFile(), "patch.dex"));
    }

    /** A class that is loaded stays as it is, so each launch gets a new loader, as a new process would. */
    private static void launch(File app, File patch) throws Exception {
        ClassLoader loader = new PathClassLoader(app.getPath(), Object.class.getClassLoader());
        try {
            loader.loadClass("shop.App").getMethod("start", File.class).invoke(null, patch);
        } catch (InvocationTargetException crash) {
            System.out.println("  " + crash.getCause());
            System.exit(1);
        }
    }
}
