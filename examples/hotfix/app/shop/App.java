package shop;

import java.io.File;

/** The app. It installs the patch before it touches any class that the patch may replace. */
public final class App {
    public static void start(File patch) throws Exception {
        if (patch != null) {
            File optimized = new File(patch.getParentFile(), "oat");
            optimized.mkdir();
            HotFix.install(patch, optimized, App.class.getClassLoader());
        }
        System.out.println("  " + Cart.receipt());
    }
}
