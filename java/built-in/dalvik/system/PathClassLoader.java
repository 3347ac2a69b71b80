package dalvik.system;

import clinit.Api;

/** The loader of an installed app and of the class path. It loads any readable dex, installed or not. */
public class PathClassLoader extends BaseDexClassLoader {
    public PathClassLoader(String dexPath, ClassLoader parent) {
        super(dexPath, null, null, parent);
    }

    public PathClassLoader(String dexPath, String librarySearchPath, ClassLoader parent) {
        super(dexPath, null, librarySearchPath, parent);
    }

    @Api(from = 29)
    public PathClassLoader(String dexPath, String librarySearchPath, ClassLoader parent, ClassLoader[] libraries) {
        super(dexPath, librarySearchPath, parent, libraries);
    }

    @Api(from = 33)
    public PathClassLoader(
            String dexPath, String librarySearchPath, ClassLoader parent, ClassLoader[] libraries, ClassLoader[] after) {
        super(dexPath, librarySearchPath, parent, libraries, after);
    }
}
