package clinit.hotfix;

import android.content.Context;
import android.content.ContextWrapper;
import android.os.Build;
import dalvik.system.DexClassLoader;
import dalvik.system.PathClassLoader;
import java.io.File;
import java.io.IOException;

/** Puts a patch's libraries, code and resources into this process. */
final class Installation {
    /** From this level an app image may have loaded any class already, and no change to its loader replaces that. */
    private static final int APP_IMAGES = 24;

    private final StagedPatch patch;
    private final Changes changes;
    /** The app's {@code ContextImpl}. */
    private final Context context;

    private final Object loadedApk;
    private final ClassLoader installedLoader;

    Installation(Context base, StagedPatch patch, Changes changes) {
        this.patch = patch;
        this.changes = changes;
        Context inner = base;
        while (inner instanceof ContextWrapper) {
            inner = ((ContextWrapper) inner).getBaseContext();
        }
        context = inner;
        loadedApk = Members.get(context, "mPackageInfo");
        installedLoader = context.getClassLoader();
    }

    void run() throws IOException, Rejection {
        if (!patch.libraries.isEmpty()) {
            prependLibraries();
        }
        boolean needsNewLoader = Build.VERSION.SDK_INT >= APP_IMAGES && patch.bundle.hasCode();
        if (needsNewLoader) {
            replaceLoader();
        } else {
            prependBundle();
        }
        if (patch.resources.isNeeded()) {
            changes.set(loadedApk, "mResDir", patch.resources.file.getPath());
        }
        // A `Resources` keeps the loader that its drawables come from.
        if (needsNewLoader || patch.resources.isNeeded()) {
            remakeResources();
        }
        if (needsNewLoader && patch.bundle.renewsApplication) {
            ApplicationRenewal.schedule(context, changes);
        }
        Thread.currentThread().setContextClassLoader(context.getClassLoader());
    }

    /** The elements of a path have other classes and constructors at each level, so a spare loader makes them. */
    private void prependLibraries() {
        Object spare = pathList(new PathClassLoader("", patch.libraries.folder.getPath(), installedLoader.getParent()));
        changes.prependFirst(spare, pathList(installedLoader), "nativeLibraryDirectories");
        if (Build.VERSION.SDK_INT >= 23) {
            changes.prependFirst(spare, pathList(installedLoader), "nativeLibraryPathElements");
        }
    }

    private void prependBundle() throws IOException, Rejection {
        String optimised = Io.makeFolder(new File(patch.folder, "optimised")).getPath();
        Object spare = pathList(new DexClassLoader(patch.bundle.file.getPath(), optimised, null, installedLoader.getParent()));
        requireOpened(spare);
        changes.prependFirst(spare, pathList(installedLoader), "dexElements");
    }

    private void replaceLoader() throws Rejection {
        ClassLoader loader = PatchedLoader.create(patch.bundle, context.getApplicationInfo(), installedLoader);
        requireOpened(pathList(loader));
        changes.set(loadedApk, "mClassLoader", loader);
        if (Members.find(context, "mClassLoader") != null) {
            changes.set(context, "mClassLoader", loader);
        }
    }

    /** A loader passes over a dex that the runtime refuses, and keeps the archive for its other files. */
    private void requireOpened(Object pathList) throws Rejection {
        Object[] elements = (Object[]) Members.get(pathList, "dexElements");
        if (elements.length == 0 || patch.bundle.hasCode() && Members.get(elements[0], "dexFile") == null) {
            throw new Rejection("the runtime cannot open " + patch.bundle);
        }
    }

    /** Contexts that are made later get theirs from the {@code LoadedApk}. */
    private void remakeResources() {
        changes.set(loadedApk, "mResources", null);
        Object resources;
        if (Build.VERSION.SDK_INT >= 26) {
            resources = Members.call(Members.method(loadedApk, "getResources"), loadedApk);
        } else {
            Object thread = Members.get(context, "mMainThread");
            resources = Members.call(Members.method(loadedApk, "getResources", thread.getClass()), loadedApk, thread);
        }
        if (resources == null) {
            throw new IllegalStateException("Android cannot open the resources of " + patch.bundle);
        }
        changes.set(context, "mResources", resources);
    }

    private static Object pathList(ClassLoader loader) {
        return Members.get(loader, "pathList");
    }
}
