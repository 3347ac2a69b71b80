package clinit.hotfix;

import android.content.pm.ApplicationInfo;
import android.os.Build;
import android.text.TextUtils;
import dalvik.system.PathClassLoader;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Makes the loader that takes over from the app's own: the patch comes first on its path, and the installed APKs follow. */
final class PatchedLoader {
    private PatchedLoader() {}

    static ClassLoader create(Bundle bundle, ApplicationInfo app, ClassLoader installed) {
        List<String> path = new ArrayList<>();
        path.add(bundle.file.getPath());
        addAll(path, app.sharedLibraryFiles);
        path.add(app.sourceDir);
        addAll(path, Build.VERSION.SDK_INT >= 21 ? app.splitSourceDirs : null);
        List<?> libraries = (List<?>) Members.get(Members.get(installed, "pathList"), "nativeLibraryDirectories");

        // ART compares a path with the one that an APK was compiled for, and drops the compiled code and the app image
        // if they differ. It skips that where a loader is not of its own kinds, so ours joins the chain only afterwards.
        ClassLoader loader = new PathClassLoader(join(path), join(libraries), installed.getParent());
        Members.set(loader, "parent", new SharedClasses(installed, bundle.sharedClasses));
        return loader;
    }

    private static void addAll(List<String> path, String[] files) {
        if (files != null) {
            Collections.addAll(path, files);
        }
    }

    private static String join(List<?> files) {
        return TextUtils.join(File.pathSeparator, files);
    }

    /** Gives the boot classes, and those that stay in the app's first loader and must be the same in both. */
    private static final class SharedClasses extends ClassLoader {
        private final ClassLoader installed;
        private final Set<String> names;

        SharedClasses(ClassLoader installed, Set<String> names) {
            super(installed.getParent());
            this.installed = installed;
            this.names = names;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            return (names.contains(name) ? installed : getParent()).loadClass(name);
        }
    }
}
