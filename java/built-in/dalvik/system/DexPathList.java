package dalvik.system;

import clinit.Api;
import clinit.Rules;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import java.util.zip.ZipFile;
import libcore.io.ClassPathURLStreamHandler;

/**
 * A loader's dex files and library folders, in search order.
 *
 * <p>Hot-fix and multidex libraries reach the private members by reflection, so their names and types are each level's
 * own. Every lookup reads the fields anew, and an edit takes effect at once.
 */
public final class DexPathList {
    private static final String DEX_SUFFIX = ".dex";
    @Api(to = 20) private static final String APK_SUFFIX = ".apk";
    @Api(to = 20) private static final String JAR_SUFFIX = ".jar";
    @Api(to = 20) private static final String ZIP_SUFFIX = ".zip";
    @Api(from = 23) private static final String zipSeparator = "!/";

    private final ClassLoader definingContext;
    private Element[] dexElements;
    @Api(from = 19) private IOException[] dexElementsSuppressedExceptions;

    @Api(to = 22, as = "nativeLibraryDirectories") private File[] nativeLibraryDirectoryArray;
    @Api(from = 23) private List<File> nativeLibraryDirectories;
    @Api(from = 23) private List<File> systemNativeLibraryDirectories;
    @Api(from = 23, to = 25, as = "nativeLibraryPathElements") private Element[] nativeLibraryPathElements23;
    @Api(from = 26) NativeLibraryElement[] nativeLibraryPathElements;

    public DexPathList(ClassLoader definingContext, String dexPath, String librarySearchPath, File optimizedDirectory) {
        this.definingContext = Objects.requireNonNull(definingContext, "definingContext == null");
        Objects.requireNonNull(dexPath, "dexPath == null");
        if (optimizedDirectory != null) {
            requireUsable(optimizedDirectory);
        }
        List<IOException> failures = new ArrayList<>();
        dexElements = PathElements.open(splitPaths(dexPath, false), optimizedDirectory, failures);
        remember(failures);
        setLibraryPath(librarySearchPath, splitPaths(System.getProperty("java.library.path"), true));
    }

    @Api(from = 28)
    DexPathList(ClassLoader definingContext, String dexPath, String librarySearchPath, File optimizedDirectory, boolean isTrusted) {
        this(definingContext, dexPath, librarySearchPath, optimizedDirectory);
    }

    @Api(from = 26, to = 28)
    public DexPathList(ClassLoader definingContext, ByteBuffer[] dexFiles) {
        this(definingContext, (String) null);
        initByteBufferDexPath(dexFiles);
    }

    /** Has no dex files until {@link #initByteBufferDexPath}. */
    @Api(from = 26, helperTo = 28)
    public DexPathList(ClassLoader definingContext, String librarySearchPath) {
        this.definingContext = Objects.requireNonNull(definingContext, "definingContext == null");
        setLibraryPath(librarySearchPath, splitPaths(System.getProperty("java.library.path"), true));
    }

    @Api(from = 26, helperTo = 28)
    void initByteBufferDexPath(ByteBuffer[] dexFiles) {
        for (ByteBuffer buffer : Objects.requireNonNull(dexFiles, "dexFiles == null")) {
            Objects.requireNonNull(buffer, "dexFiles contains a null Buffer!");
        }
        List<IOException> failures = new ArrayList<>();
        dexElements = PathElements.openInMemory(dexFiles, failures);
        remember(failures);
    }

    @Api(helper = true)
    private static void requireUsable(File optimizedDirectory) {
        if (!optimizedDirectory.exists()) {
            throw new IllegalArgumentException("optimizedDirectory doesn't exist: " + optimizedDirectory);
        }
        if (!optimizedDirectory.canRead() || !optimizedDirectory.canWrite()) {
            throw new IllegalArgumentException("optimizedDirectory not readable/writable: " + optimizedDirectory);
        }
    }

    @Api(to = 18, as = "remember", helper = true)
    private void forget(List<IOException> failures) {}

    @Api(from = 19, helper = true)
    private void remember(List<IOException> failures) {
        if (!failures.isEmpty()) {
            IOException[] earlier = dexElementsSuppressedExceptions;
            dexElementsSuppressedExceptions = append(earlier == null ? new IOException[0] : earlier, failures);
        }
    }

    @Api(helper = true)
    private static <T> T[] append(T[] array, List<T> more) {
        List<T> all = new ArrayList<>(Arrays.asList(array));
        all.addAll(more);
        return all.toArray(Arrays.copyOf(array, 0));
    }

    @Api(helperTo = 22)
    private static List<File> splitPaths(String searchPath, boolean directoriesOnly) {
        List<File> files = new ArrayList<>();
        if (searchPath != null) {
            for (String path : searchPath.split(":")) {
                File file = new File(path);
                if (!directoriesOnly || file.isDirectory()) {
                    files.add(file);
                }
            }
        }
        return files;
    }

    // The factories that libraries call by reflection.

    @Api(to = 22, as = "splitDexPath")
    private static ArrayList<File> splitDexPath14(String path) {
        return new ArrayList<>(splitPaths(path, false));
    }

    @Api(from = 23)
    private static List<File> splitDexPath(String path) {
        return splitPaths(path, false);
    }

    @Api(to = 22)
    private static File[] splitLibraryPath(String path) {
        return splitPaths(path, System.getProperty("java.library.path"), true).toArray(new File[0]);
    }

    @Api(to = 22)
    private static ArrayList<File> splitPaths(String first, String second, boolean wantsDirectories) {
        ArrayList<File> files = new ArrayList<>();
        splitAndAdd(first, wantsDirectories, files);
        splitAndAdd(second, wantsDirectories, files);
        return files;
    }

    @Api(to = 22)
    private static void splitAndAdd(String path, boolean wantsDirectories, ArrayList<File> files) {
        files.addAll(splitPaths(path, wantsDirectories));
    }

    @Api(from = 24, to = 25)
    private static Element[] makeElements(
            List<File> files, File optimizedDirectory, List<IOException> failures, boolean ignoresDex, ClassLoader loader) {
        return ignoresDex ? PathElements.forLibraries(files) : PathElements.open(files, optimizedDirectory, failures);
    }

    @Api(from = 30)
    private static <T> T[] concat(Class<T> type, T[] first, T[] second) {
        return append(first, Arrays.asList(second));
    }

    @Api(from = 29)
    private List<File> getAllNativeLibraryDirectories() {
        return allLibraryDirectories();
    }

    /** Classes are verified when they are first used. */
    @Api(from = 31)
    void maybeRunBackgroundVerification(ClassLoader loader) {}

    private static String optimizedPathFor(File path, File optimizedDirectory) {
        return PathElements.optimizedPath(path, optimizedDirectory);
    }

    @Api(to = 23)
    private static DexFile loadDexFile(File file, File optimizedDirectory) throws IOException {
        return PathElements.openDex(file, optimizedDirectory);
    }

    @Api(from = 24)
    private static DexFile loadDexFile(File file, File optimizedDirectory, ClassLoader loader, Element[] elements)
            throws IOException {
        return PathElements.openDex(file, optimizedDirectory);
    }

    @Api(to = 18)
    private static Element[] makeDexElements(ArrayList<File> files, File optimizedDirectory) {
        return PathElements.open(files, optimizedDirectory, new ArrayList<IOException>());
    }

    @Api(from = 19, to = 22)
    private static Element[] makeDexElements(ArrayList<File> files, File optimizedDirectory, ArrayList<IOException> failures) {
        return PathElements.open(files, optimizedDirectory, failures);
    }

    @Api(from = 23)
    private static Element[] makePathElements(List<File> files, File optimizedDirectory, List<IOException> failures) {
        return PathElements.open(files, optimizedDirectory, failures);
    }

    @Api(from = 24)
    private static Element[] makeDexElements(
            List<File> files, File optimizedDirectory, List<IOException> failures, ClassLoader loader) {
        return PathElements.open(files, optimizedDirectory, failures);
    }

    @Api(from = 28)
    private static Element[] makeDexElements(
            List<File> files, File optimizedDirectory, List<IOException> failures, ClassLoader loader, boolean isTrusted) {
        return PathElements.open(files, optimizedDirectory, failures);
    }

    @Api(from = 24, to = 25)
    private static Element[] makePathElements(List<File> directories, List<IOException> failures, ClassLoader loader) {
        return PathElements.forLibraries(directories);
    }

    @Api(from = 26)
    private static NativeLibraryElement[] makePathElements(List<File> directories) {
        List<NativeLibraryElement> elements = new ArrayList<>();
        for (File directory : directories) {
            String[] inArchive = PathElements.splitAtArchive(directory);
            if (inArchive != null) {
                elements.add(new NativeLibraryElement(new File(inArchive[0]), inArchive[1]));
            } else if (directory.isDirectory()) {
                elements.add(new NativeLibraryElement(directory));
            }
        }
        return elements.toArray(new NativeLibraryElement[0]);
    }

    @Api(from = 26, to = 28, as = "makeInMemoryDexElements")
    private static Element[] makeInMemoryDexElements26(ByteBuffer[] dexFiles, List<IOException> failures) {
        return PathElements.openEach(dexFiles, failures);
    }

    @Api(from = 29)
    public static Element[] makeInMemoryDexElements(ByteBuffer[] dexFiles, List<IOException> failures) {
        return PathElements.openEach(dexFiles, failures);
    }

    @Api(from = 24)
    public void addDexPath(String dexPath, File optimizedDirectory) {
        List<IOException> failures = new ArrayList<>();
        Element[] added = PathElements.open(splitPaths(dexPath, false), optimizedDirectory, failures);
        dexElements = append(dexElements, Arrays.asList(added));
        remember(failures);
    }

    @Api(from = 28)
    public void addDexPath(String dexPath, File optimizedDirectory, boolean isTrusted) {
        addDexPath(dexPath, optimizedDirectory);
    }

    // Classes and resources.

    @Api(to = 18)
    public Class<?> findClass(String name) {
        return defineFromFirst(name, null);
    }

    @Api(from = 19)
    public Class<?> findClass(String name, List<Throwable> suppressed) {
        Class<?> found = defineFromFirst(name, suppressed);
        if (found == null && dexElementsSuppressedExceptions != null) {
            Collections.addAll(suppressed, dexElementsSuppressedExceptions);
        }
        return found;
    }

    @Api(helper = true)
    private Class<?> defineFromFirst(String name, List<Throwable> suppressed) {
        for (Element element : dexElements) {
            Class<?> found = element.dexFile == null ? null : element.dexFile.define(name, definingContext, suppressed);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    public URL findResource(String name) {
        for (Element element : dexElements) {
            URL found = element.findResource(name);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    public Enumeration<URL> findResources(String name) {
        List<URL> found = new ArrayList<>();
        for (Element element : dexElements) {
            found.add(element.findResource(name));
        }
        found.removeAll(Collections.singleton(null));
        return Collections.enumeration(found);
    }

    @Api(from = 26)
    List<String> getDexPaths() {
        List<String> paths = new ArrayList<>();
        for (Element element : dexElements) {
            if (element.archive() != null) {
                paths.add(element.archive().getAbsolutePath());
            } else if (element.dexFile != null && element.dexFile.getName() != null) {
                paths.add(element.dexFile.getName());
            }
        }
        return paths;
    }

    // Native libraries.

    @Api(to = 22, as = "setLibraryPath", helper = true)
    private void setLibraryPath14(String ownPath, List<File> system) {
        nativeLibraryDirectoryArray = append(splitPaths(ownPath, true).toArray(new File[0]), system);
    }

    @Api(from = 23, to = 25, as = "setLibraryPath", helper = true)
    private void setLibraryPath23(String ownPath, List<File> system) {
        nativeLibraryDirectories = splitPaths(ownPath, false);
        systemNativeLibraryDirectories = system;
        nativeLibraryPathElements23 = PathElements.forLibraries(allLibraryDirectories());
    }

    @Api(from = 26, helper = true)
    private void setLibraryPath(String ownPath, List<File> system) {
        nativeLibraryDirectories = splitPaths(ownPath, false);
        systemNativeLibraryDirectories = system;
        nativeLibraryPathElements = makePathElements(allLibraryDirectories());
    }

    @Api(from = 28)
    public void addNativePath(Collection<String> libPaths) {
        List<NativeLibraryElement> elements = new ArrayList<>(Arrays.asList(nativeLibraryPathElements));
        for (String path : libPaths) {
            for (NativeLibraryElement element : makePathElements(Collections.singletonList(new File(path)))) {
                if (!elements.contains(element)) {
                    elements.add(element);
                }
            }
        }
        nativeLibraryPathElements = elements.toArray(new NativeLibraryElement[0]);
    }

    @Api(to = 22, as = "findLibrary")
    public String findLibrary14(String libraryName) {
        String found = null;
        for (int i = 0; found == null && i < nativeLibraryDirectoryArray.length; i++) {
            found = PathElements.readableIn(nativeLibraryDirectoryArray[i], System.mapLibraryName(libraryName));
        }
        return found;
    }

    @Api(from = 23, to = 25, as = "findLibrary")
    public String findLibrary23(String libraryName) {
        String found = null;
        for (int i = 0; found == null && i < nativeLibraryPathElements23.length; i++) {
            found = nativeLibraryPathElements23[i].findNativeLibrary(System.mapLibraryName(libraryName));
        }
        return found;
    }

    @Api(from = 26)
    public String findLibrary(String libraryName) {
        String found = null;
        for (int i = 0; found == null && i < nativeLibraryPathElements.length; i++) {
            found = nativeLibraryPathElements[i].findNativeLibrary(System.mapLibraryName(libraryName));
        }
        return found;
    }

    @Api(from = 18, to = 22, as = "getNativeLibraryDirectories")
    public File[] getNativeLibraryDirectoryArray() {
        return nativeLibraryDirectoryArray;
    }

    @Api(from = 23)
    public List<File> getNativeLibraryDirectories() {
        return nativeLibraryDirectories;
    }

    @Api(to = 22, as = "ownLibraryDirectories", helper = true)
    List<File> ownLibraryDirectories14() {
        return Arrays.asList(nativeLibraryDirectoryArray);
    }

    @Api(from = 23, helper = true)
    List<File> ownLibraryDirectories() {
        return nativeLibraryDirectories;
    }

    @Api(helper = true)
    private List<File> allLibraryDirectories() {
        List<File> all = new ArrayList<>(ownLibraryDirectories());
        if (Rules.LIBRARIES_IN_ARCHIVES) {
            all.addAll(systemNativeLibraryDirectories);
        }
        return all;
    }

    @Api(from = 18)
    @Override
    public String toString() {
        return "DexPathList[" + Arrays.toString(dexElements) + ",nativeLibraryDirectories=" + allLibraryDirectories() + "]";
    }

    /** One entry of the dex path: a raw dex, an archive with or without one, or a folder of resources. */
    static class Element {
        @Api(to = 16, as = "dexFile") public DexFile dexFile14;
        @Api(from = 17) DexFile dexFile;
        @Api(to = 16, as = "file") public File file14;
        @Api(from = 17, to = 22) private File file;
        /** The folder itself, or a folder inside {@link #zip}. */
        @Api(from = 23, to = 25) private File dir;
        @Api(from = 17, to = 25) private File zip;
        @Api(from = 18, to = 25) private boolean isDirectory;
        /** The archive or the folder; null for a raw dex. */
        @Api(from = 26) private File path;
        @Api(to = 16, as = "zipFile") public ZipFile zipFile14;
        @Api(from = 17, to = 23) private ZipFile zipFile;
        @Api(from = 24) private ClassPathURLStreamHandler urlHandler;
        @Api(helperTo = 17) private boolean initialized;

        @Api(to = 16)
        public Element(File file, ZipFile zipFile, DexFile dexFile) {
            this.file = file;
            this.zipFile = zipFile;
            this.dexFile = dexFile;
            initialized = true;
        }

        @Api(from = 17, to = 17)
        public Element(File file, File zip, DexFile dexFile) {
            this.file = file;
            this.zip = zip;
            this.dexFile = dexFile;
        }

        @Api(from = 18)
        public Element(File file, boolean isDirectory, File zip, DexFile dexFile) {
            this.dexFile = dexFile;
            init(file, isDirectory, zip);
        }

        @Api(from = 26)
        public Element(DexFile dexFile, File dexZipPath) {
            this.dexFile = dexFile;
            path = dexZipPath;
        }

        @Api(from = 26)
        public Element(DexFile dexFile) {
            this(dexFile, null);
        }

        @Api(from = 26)
        public Element(File path) {
            this(null, path);
        }

        @Api(from = 18, to = 22, as = "init", helper = true)
        private void init18(File file, boolean isDirectory, File zip) {
            this.file = file;
            this.isDirectory = isDirectory;
            this.zip = zip;
        }

        @Api(from = 23, to = 25, as = "init", helper = true)
        private void init23(File dir, boolean isDirectory, File zip) {
            this.dir = dir;
            this.isDirectory = isDirectory;
            this.zip = zip;
        }

        @Api(from = 26, helper = true)
        private void init(File dir, boolean isDirectory, File zip) {
            System.err.println("Warning: Using deprecated Element constructor. Do not use internal APIs, this constructor"
                    + " will be removed in the future.");
            if ((zip != null || dexFile != null) && (dir != null || isDirectory)) {
                throw new IllegalArgumentException(
                        dir != null ? "Using dir and zip|dexFile no longer supported." : "Unsupported argument combination.");
            }
            path = dir != null ? dir : zip;
        }

        @Api(to = 17, as = "directory", helper = true)
        private File directory14() {
            return null;
        }

        @Api(from = 18, to = 22, as = "directory", helper = true)
        private File directory18() {
            return isDirectory ? file : null;
        }

        @Api(from = 23, to = 25, as = "directory", helper = true)
        private File directory23() {
            return isDirectory ? dir : null;
        }

        @Api(from = 26, helper = true)
        private File directory() {
            return dexFile == null && path.isDirectory() ? path : null;
        }

        @Api(to = 16, as = "archive", helper = true)
        File archive14() {
            return zipFile == null ? null : file;
        }

        @Api(from = 17, to = 25, as = "archive", helper = true)
        File archive17() {
            return zip;
        }

        @Api(from = 26, helper = true)
        File archive() {
            return directory() == null ? path : null;
        }

        @Api(to = 23, as = "maybeInit", helperTo = 16)
        public synchronized void maybeInit14() {
            if (!initialized && archive() != null) {
                zipFile = PathElements.openZip(archive());
            }
            initialized = true;
        }

        @Api(from = 24)
        public synchronized void maybeInit() {
            if (!initialized && archive() != null) {
                urlHandler = PathElements.openHandler(archive());
            }
            initialized = true;
        }

        @Api(from = 26)
        public Class<?> findClass(String name, ClassLoader definingContext, List<Throwable> suppressed) {
            return dexFile == null ? null : dexFile.define(name, definingContext, suppressed);
        }

        public URL findResource(String name) {
            maybeInit();
            File directory = directory();
            return directory != null ? PathElements.fileUrl(new File(directory, name)) : entryUrl(name);
        }

        @Api(to = 23, as = "entryUrl", helper = true)
        private URL entryUrl14(String name) {
            return zipFile == null || zipFile.getEntry(name) == null ? null : PathElements.jarUrl(archive(), name);
        }

        @Api(from = 24, helper = true)
        private URL entryUrl(String name) {
            return urlHandler == null ? null : urlHandler.getEntryUrlOrNull(name);
        }

        @Api(from = 23, to = 25)
        public String findNativeLibrary(String name) {
            return isDirectory ? PathElements.readableIn(dir, name) : PathElements.storedIn(zip, new File(dir, name).getPath());
        }

        @Api(from = 18)
        @Override
        public String toString() {
            if (directory() != null) {
                return "directory \"" + directory() + "\"";
            }
            return archive() != null ? "zip file \"" + archive() + "\"" : "dex file \"" + dexFile + "\"";
        }
    }

    /** A folder of native libraries, on disk or inside an archive. */
    @Api(from = 26)
    static class NativeLibraryElement {
        private final File path;
        private final String zipDir;

        public NativeLibraryElement(File dir) {
            path = dir;
            zipDir = null;
        }

        public NativeLibraryElement(File zip, String zipDir) {
            if (zipDir == null) {
                throw new IllegalArgumentException();
            }
            path = zip;
            this.zipDir = zipDir;
        }

        public String findNativeLibrary(String name) {
            return zipDir == null ? PathElements.readableIn(path, name) : PathElements.storedIn(path, zipDir + "/" + name);
        }

        @Api(helperTo = 27)
        @Override
        public boolean equals(Object other) {
            return other instanceof NativeLibraryElement
                    && Objects.equals(path, ((NativeLibraryElement) other).path)
                    && Objects.equals(zipDir, ((NativeLibraryElement) other).zipDir);
        }

        @Api(helperTo = 27)
        @Override
        public int hashCode() {
            return Objects.hash(path, zipDir);
        }

        @Override
        public String toString() {
            if (zipDir == null) {
                return "directory \"" + path + "\"";
            }
            return "zip file \"" + path + "\"" + (zipDir.isEmpty() ? "" : ", dir \"" + zipDir + "\"");
        }
    }
}
