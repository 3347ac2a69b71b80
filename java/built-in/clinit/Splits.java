package clinit;

import dalvik.system.PathClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The class loaders of an app's split APKs. Usually the base's loader has them all on its path. With {@code
 * android:isolatedSplits}, from API 26, each has its own, whose parent is that of the split it uses or else the base's.
 */
public final class Splits {
    private final List<String> basePath = new ArrayList<>();
    /** The isolated splits' files, by name. */
    private final Map<String, String> files = new LinkedHashMap<>();

    private final Map<String, ClassLoader> loaders = new HashMap<>();
    private final String libraryPath;

    /** {@code path} is the app's APKs, or a class path that may have some of them. */
    public Splits(String[] path, String libraryPath) {
        this.libraryPath = libraryPath;
        for (String file : path) {
            String name = areIsolated() ? nameOf(file) : null;
            if (name == null) {
                basePath.add(file);
            } else {
                files.put(name, file);
            }
        }
    }

    public static native boolean areIsolated();

    /** Null unless the file is a split APK. */
    private static native String nameOf(String file);

    /** The name in the split's {@code uses-split}, or null. */
    private static native String usedBy(String file);

    public String basePath() {
        return String.join(":", basePath);
    }

    /** The names of the splits that have loaders of their own. */
    public Iterable<String> names() {
        return files.keySet();
    }

    /** Null if there is no such isolated split. */
    public synchronized ClassLoader loaderOf(String name, ClassLoader base) {
        String file = files.get(name);
        if (file != null && !loaders.containsKey(name)) {
            // A split that uses itself, by whatever way, finds this entry and so ends the recursion.
            loaders.put(name, base);
            ClassLoader used = loaderOf(usedBy(file), base);
            loaders.put(name, new PathClassLoader(file, libraryPath, used == null ? base : used));
        }
        return loaders.get(name);
    }
}
