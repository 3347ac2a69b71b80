package dalvik.system;

import clinit.Api;
import clinit.DexRuntime;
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
    @Api(from = 30) private static volatile Reporter reporter;

    private final DexPathList pathList;
    @Api(to = 17) private String originalPath;
    @Api(from = 17, to = 17) private String originalLibraryPath;
    @Api(from = 29) protected ClassLoader[] sharedLibraryLoaders;
    @Api(from = 33) protected ClassLoader[] sharedLibraryLoadersAfter;
    /** JDK 8's {@code definePackage} calls {@link #getPackage} in its turn. */
    private boolean isDefiningPackage;

    public BaseDexClassLoader(String dexPath, File optimizedDirectory, String librarySearchPath, ClassLoader parent) {
        super(checked(parent));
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

    @Api(from = 26)
    BaseDexClassLoader(ClassLoader parent, ByteBuffer[] dexFiles, String librarySearchPath) {
        super(parent);
        pathList = new DexPathList(this, librarySearchPath);
        pathList.initByteBufferDexPath(dexFiles);
    }

    private static ClassLoader checked(ClassLoader parent) {
        if (parent == null && Rules.NULL_PARENT_REFUSED) {
            throw new NullPointerException("parentLoader == null && !nullAllowed");
        }
        return parent;
    }

    @Api(to = 16, as = "opened")
    private void opened14(String dexPath, String librarySearchPath) {
        originalPath = dexPath;
    }

    @Api(from = 17, to = 17, as = "opened")
    private void opened17(String dexPath, String librarySearchPath) {
        originalPath = dexPath;
        originalLibraryPath = librarySearchPath;
    }

    @Api(from = 18, to = 29, as = "opened")
    private void opened18(String dexPath, String librarySearchPath) {}

    @Api(from = 30)
    private void opened(String dexPath, String librarySearchPath) {
        reportClassLoaderChain();
    }

    @Api(to = 18, as = "findClass")
    protected Class<?> findClass14(String name) throws ClassNotFoundException {
        Class<?> found = pathList.findClass(name);
        if (found == null) {
            throw notFound(name, Collections.<Throwable>emptyList());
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
            throw notFound(name, suppressed);
        }
        return found;
    }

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

    private ClassNotFoundException notFound(String name, List<Throwable> suppressed) {
        return notFound(name, describeMiss(name), suppressed);
    }

    /** For the runtime, whose own search has missed. {@code failure}, if any, is why a class by that name did not link. */
    @Api(from = 21)
    private ClassNotFoundException missed(String name, boolean isTerse, Throwable failure) {
        List<Throwable> suppressed = failure == null ? Collections.<Throwable>emptyList() : Collections.singletonList(failure);
        return notFound(name, isTerse ? name : describeMiss(name), suppressed);
    }

    private static ClassNotFoundException notFound(String name, String message, List<Throwable> suppressed) {
        String explanation = DexRuntime.explainMissing(name);
        ClassNotFoundException miss = new ClassNotFoundException(explanation == null ? message : explanation);
        for (Throwable each : suppressed) {
            miss.addSuppressed(each);
        }
        return miss;
    }

    @Api(to = 16, as = "describeMiss")
    private String describeMiss14(String name) {
        return name;
    }

    @Api(from = 17, to = 17, as = "describeMiss")
    private String describeMiss17(String name) {
        return "Didn't find class \"" + name + "\" on path: " + originalPath;
    }

    @Api(from = 18)
    private String describeMiss(String name) {
        return "Didn't find class \"" + name + "\" on path: " + pathList;
    }

    @Api(to = 28, as = "librariesBefore")
    ClassLoader[] noLibrariesBefore() {
        return null;
    }

    @Api(from = 29)
    ClassLoader[] librariesBefore() {
        return sharedLibraryLoaders;
    }

    @Api(to = 32, as = "librariesAfter")
    ClassLoader[] noLibrariesAfter() {
        return null;
    }

    @Api(from = 33)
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

    @Api(from = 30)
    List<String> dexPaths() {
        return pathList.getDexPaths();
    }

    @Api(from = 30)
    public void reportClassLoaderChain() {
        Reporter listener = reporter;
        if (listener != null && !dexPaths().isEmpty()) {
            listener.report(LoaderContexts.of(this));
        }
    }

    @Api(from = 30)
    public static void setReporter(Reporter newReporter) {
        reporter = newReporter;
    }

    @Api(from = 30)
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
    @Api(from = 30)
    public interface Reporter {
        /** Takes the loader context of each file, by path. */
        void report(Map<String, String> contextsMap);
    }
}
