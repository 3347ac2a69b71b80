package dalvik.system;

import clinit.Api;
import clinit.DexRuntime;
import clinit.LoaderContexts;
import clinit.Rules;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;

/** A loader over a list of dex files, archives and resource folders. */
public class BaseDexClassLoader extends ClassLoader {
    @Api(from = 26) private static volatile Reporter reporter;

    private final DexPathList pathList;
    @Api(to = 17) private String originalPath;
    @Api(from = 17, to = 17) private String originalLibraryPath;
    @Api(from = 29) protected ClassLoader[] sharedLibraryLoaders;
    @Api(from = 33) protected ClassLoader[] sharedLibraryLoadersAfter;
    /** JDK 8's {@code definePackage} calls {@link #getPackage} in its turn. */
    @Api(helper = true) private boolean isDefiningPackage;

    public BaseDexClassLoader(String dexPath, File optimizedDirectory, String librarySearchPath, ClassLoader parent) {
        super(parent);
        File output = Rules.OPTIMIZED_DIRECTORY_USED ? optimizedDirectory : null;
        pathList = new DexPathList(this, dexPath, librarySearchPath, output);
        opened(dexPath, librarySearchPath);
    }

    /** Trust lifts the restrictions on hidden API, which no code is under here. */
    @Api(from = 28)
    public BaseDexClassLoader(
            String dexPath, File optimizedDirectory, String librarySearchPath, ClassLoader parent, boolean isTrusted) {
        this(dexPath, optimizedDirectory, librarySearchPath, parent);
    }

    @Api(from = 29)
    public BaseDexClassLoader(String dexPath, String librarySearchPath, ClassLoader parent, ClassLoader[] libraries) {
        super(parent);
        sharedLibraryLoaders = libraries == null ? null : libraries.clone();
        pathList = new DexPathList(this, dexPath, librarySearchPath, null);
        opened(dexPath, librarySearchPath);
    }

    @Api(from = 29, to = 32)
    public BaseDexClassLoader(
            String dexPath, String librarySearchPath, ClassLoader parent, ClassLoader[] libraries, boolean isTrusted) {
        this(dexPath, librarySearchPath, parent, libraries);
    }

    @Api(from = 33)
    public BaseDexClassLoader(
            String dexPath, String libraryPath, ClassLoader parent, ClassLoader[] libraries, ClassLoader[] after, boolean isTrusted) {
        this(dexPath, libraryPath, parent, libraries, after);
    }

    @Api(from = 33)
    public BaseDexClassLoader(
            String dexPath, String librarySearchPath, ClassLoader parent, ClassLoader[] libraries, ClassLoader[] after) {
        super(parent);
        sharedLibraryLoaders = libraries == null ? null : libraries.clone();
        sharedLibraryLoadersAfter = after == null ? null : after.clone();
        pathList = new DexPathList(this, dexPath, librarySearchPath, null);
        opened(dexPath, librarySearchPath);
    }

    @Api(from = 26, to = 28)
    public BaseDexClassLoader(ByteBuffer[] dexFiles, ClassLoader parent) {
        this(parent, dexFiles, null);
    }

    @Api(from = 29)
    public BaseDexClassLoader(ByteBuffer[] dexFiles, String librarySearchPath, ClassLoader parent) {
        this(parent, dexFiles, librarySearchPath);
    }

    @Api(from = 26, helper = true)
    BaseDexClassLoader(ClassLoader parent, ByteBuffer[] dexFiles, String librarySearchPath) {
        super(parent);
        pathList = new DexPathList(this, librarySearchPath);
        pathList.initByteBufferDexPath(dexFiles);
    }

    @Api(to = 16, as = "opened", helper = true)
    private void opened14(String dexPath, String librarySearchPath) {
        originalPath = dexPath;
    }

    @Api(from = 17, to = 17, as = "opened", helper = true)
    private void opened17(String dexPath, String librarySearchPath) {
        originalPath = dexPath;
        originalLibraryPath = librarySearchPath;
    }

    @Api(from = 18, to = 25, as = "opened", helper = true)
    private void opened18(String dexPath, String librarySearchPath) {}

    @Api(from = 26, to = 26, as = "opened", helper = true)
    private void opened26(String dexPath, String librarySearchPath) {
        if (reporter != null) {
            reporter.report(pathList.getDexPaths());
        }
    }

    @Api(from = 27, helper = true)
    private void opened(String dexPath, String librarySearchPath) {
        reportClassLoaderChain();
    }

    @Api(to = 18, as = "findClass")
    protected Class<?> findClass14(String name) throws ClassNotFoundException {
        Class<?> found = pathList.findClass(name);
        if (found == null) {
            throw DexRuntime.notFound(name, describeMiss(name), Collections.<Throwable>emptyList());
        }
        return found;
    }

    @Api(from = 19)
    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        List<Throwable> suppressed = new ArrayList<>();
        Class<?> found = loadFromAny(librariesBefore(), name);
        if (found == null) {
            found = pathList.findClass(name, suppressed);
        }
        if (found == null) {
            found = loadFromAny(librariesAfter(), name);
        }
        if (found == null) {
            throw DexRuntime.notFound(name, describeMiss(name), suppressed);
        }
        return found;
    }

    @Api(helper = true)
    private static Class<?> loadFromAny(ClassLoader[] libraries, String name) {
        for (int i = 0; libraries != null && i < libraries.length; i++) {
            try {
                return libraries[i].loadClass(name);
            } catch (ClassNotFoundException miss) {
                continue;
            }
        }
        return null;
    }

    @Api(to = 16, as = "describeMiss", helper = true)
    private String describeMiss14(String name) {
        return name;
    }

    @Api(from = 17, to = 17, as = "describeMiss", helper = true)
    private String describeMiss17(String name) {
        return "Didn't find class \"" + name + "\" on path: " + originalPath;
    }

    @Api(from = 18, helper = true)
    private String describeMiss(String name) {
        return "Didn't find class \"" + name + "\" on path: " + pathList;
    }

    @Api(to = 28, as = "librariesBefore", helper = true)
    ClassLoader[] noLibrariesBefore() {
        return null;
    }

    @Api(from = 29, helper = true)
    ClassLoader[] librariesBefore() {
        return sharedLibraryLoaders;
    }

    @Api(to = 32, as = "librariesAfter", helper = true)
    ClassLoader[] noLibrariesAfter() {
        return null;
    }

    @Api(from = 33, helper = true)
    ClassLoader[] librariesAfter() {
        return sharedLibraryLoadersAfter;
    }

    @Override
    protected URL findResource(String name) {
        URL found = resourceOfAny(librariesBefore(), name);
        if (found == null) {
            found = pathList.findResource(name);
        }
        return found != null ? found : resourceOfAny(librariesAfter(), name);
    }

    @Api(helper = true)
    private static URL resourceOfAny(ClassLoader[] libraries, String name) {
        URL found = null;
        for (int i = 0; found == null && libraries != null && i < libraries.length; i++) {
            found = libraries[i].getResource(name);
        }
        return found;
    }

    @Override
    protected Enumeration<URL> findResources(String name) {
        List<URL> found = new ArrayList<>();
        addResources(librariesBefore(), name, found);
        found.addAll(Collections.list(pathList.findResources(name)));
        addResources(librariesAfter(), name, found);
        return Collections.enumeration(found);
    }

    @Api(helper = true)
    private static void addResources(ClassLoader[] libraries, String name, List<URL> found) {
        for (int i = 0; libraries != null && i < libraries.length; i++) {
            try {
                found.addAll(Collections.list(libraries[i].getResources(name)));
            } catch (IOException unreadable) {
                continue;
            }
        }
    }

    @Override
    public String findLibrary(String name) {
        return pathList.findLibrary(name);
    }

    /** A dex has no manifest, so every package exists and nothing is known about it. */
    @Override
    protected synchronized Package getPackage(String name) {
        if (name == null || name.isEmpty() || isDefiningPackage) {
            return null;
        }
        isDefiningPackage = true;
        try {
            Package known = super.getPackage(name);
            return known != null ? known : definePackage(name, "Unknown", "0.0", "Unknown", "Unknown", "0.0", "Unknown", null);
        } finally {
            isDefiningPackage = false;
        }
    }

    @Api(from = 18)
    public String getLdLibraryPath() {
        return PathElements.join(pathList.ownLibraryDirectories());
    }

    @Api(from = 24)
    public void addDexPath(String dexPath) {
        pathList.addDexPath(dexPath, null);
    }

    @Api(from = 28)
    public void addDexPath(String dexPath, boolean isTrusted) {
        addDexPath(dexPath);
    }

    @Api(from = 28)
    public void addNativePath(Collection<String> libPaths) {
        pathList.addNativePath(libPaths);
    }

    /** A loader of another kind has null for its path. */
    @Api(from = 27, to = 29, as = "reportClassLoaderChain")
    private void reportClassLoaderChain27() {
        List<ClassLoader> chain = new ArrayList<>();
        List<String> paths = new ArrayList<>();
        for (ClassLoader loader = this; reporter != null && loader != null && loader != Object.class.getClassLoader(); loader = loader.getParent()) {
            chain.add(loader);
            paths.add(loader instanceof BaseDexClassLoader ? String.join(":", ((BaseDexClassLoader) loader).pathList.getDexPaths()) : null);
        }
        if (reporter != null) {
            reporter.report(chain, paths);
        }
    }

    @Api(from = 30)
    private String[] computeClassLoaderContextsNative() {
        return LoaderContexts.inPairs(this);
    }

    @Api(from = 30)
    public void reportClassLoaderChain() {
        Reporter listener = reporter;
        if (listener != null && !pathList.getDexPaths().isEmpty()) {
            listener.report(LoaderContexts.of(this));
        }
    }

    @Api(from = 26)
    public static void setReporter(Reporter newReporter) {
        reporter = newReporter;
    }

    @Api(from = 26)
    public static Reporter getReporter() {
        return reporter;
    }

    @Api(to = 16, as = "toString")
    public String toString14() {
        return getClass().getName() + "[" + originalPath + "]";
    }

    @Api(from = 17, to = 17, as = "toString")
    public String toString17() {
        return getClass().getName() + "[dexPath=" + originalPath + ",libraryPath=" + originalLibraryPath + "]";
    }

    @Api(from = 18)
    @Override
    public String toString() {
        return getClass().getName() + "[" + pathList + "]";
    }

    /** Hears of each new loader's files. */
    @Api(from = 26)
    public interface Reporter {
        @Api(to = 26)
        void report(List<String> dexPaths);

        @Api(from = 27, to = 29)
        void report(List<ClassLoader> chain, List<String> classPaths);

        /** Takes the loader context of each file, by path. */
        @Api(from = 30)
        void report(Map<String, String> contextsMap);
    }
}
