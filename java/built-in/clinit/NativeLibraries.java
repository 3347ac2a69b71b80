package clinit;

import dalvik.system.PathClassLoader;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** Android's {@code System.load} and {@code System.loadLibrary}, which the VM calls in place of the JDK's for app code. */
final class NativeLibraries {
    private NativeLibraries() {}

    static Object load(ClassLoader loader, String path) {
        if (Rules.LIBRARY_NAME_CHECKED && !new File(path).isAbsolute()) {
            throw new UnsatisfiedLinkError("Expecting an absolute path of the library: " + path);
        }
        return closerOf(open(path, loader));
    }

    /** Only the caller's loader is asked, never its parent. */
    static Object loadLibrary(ClassLoader loader, String name) {
        if (Rules.LIBRARY_NAME_CHECKED && name.indexOf('/') >= 0) {
            throw new UnsatisfiedLinkError("Directory separator should not appear in library name: " + name);
        }
        String path = loader == null ? findSystemLibrary(name) : ask(loader, name);
        if (path == null && Rules.LIBRARY_MISS_GOES_TO_LINKER && hasLinkerNamespace(loader)) {
            path = System.mapLibraryName(name);
        }
        if (path == null) {
            throw new UnsatisfiedLinkError(notFound(loader, name));
        }
        return closerOf(open(path, loader));
    }

    /** The runtime keeps the closer alive for as long as the calling class. */
    private static Object closerOf(String file) {
        return Rules.LIBRARIES_UNLOADED ? new Closer(file) : null;
    }

    private static final class Closer {
        private final String file;

        Closer(String file) {
            this.file = file;
        }

        @Override
        protected void finalize() {
            close(file);
        }
    }

    private static String findSystemLibrary(String name) {
        List<File> tried = new ArrayList<>();
        for (String directory : System.getProperty("java.library.path", "").split(":")) {
            File library = new File(directory, System.mapLibraryName(name));
            if (library.canRead()) {
                return library.getPath();
            }
            tried.add(library);
        }
        throw new UnsatisfiedLinkError("Library " + name + " not found; tried " + tried);
    }

    private static boolean hasLinkerNamespace(ClassLoader loader) {
        return loader.getClass() == PathClassLoader.class || loader instanceof dalvik.system.DelegateLastClassLoader;
    }

    @Api(to = 16, as = "notFound")
    private static String notFound14(ClassLoader loader, String name) {
        return "Couldn't load " + name + ": findLibrary returned null";
    }

    @Api(from = 17, to = 20, as = "notFound")
    private static String notFound17(ClassLoader loader, String name) {
        return "Couldn't load " + name + " from loader " + loader + ": findLibrary returned null";
    }

    @Api(from = 21)
    private static String notFound(ClassLoader loader, String name) {
        return loader + " couldn't find \"" + System.mapLibraryName(name) + "\"";
    }

    /** Calls the loader's {@code findLibrary}, which is protected. */
    private static native String ask(ClassLoader loader, String name);

    /** Opens a file, or an entry written {@code archive!/name}, and runs its {@code JNI_OnLoad}. Returns the file. */
    private static native String open(String path, ClassLoader loader);

    /** Runs {@code JNI_OnUnload} and closes the file, if its loader has been collected. */
    static native void close(String file);
}
