package dalvik.system;

import clinit.Api;
import clinit.DexRuntime;
import clinit.Rules;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** An open dex file, or all the dex files of one archive. */
public final class DexFile {
    @Api(from = 34) public static final long ENFORCE_READ_ONLY_JAVA_DCL = 218865702;

    @Api(from = 21, to = 22) public static final byte UP_TO_DATE = 0;
    @Api(from = 21, to = 22, as = "PATCHOAT_NEEDED") public static final byte PATCHOAT_NEEDED_21 = 1;
    @Api(from = 21, to = 22) public static final byte DEXOPT_NEEDED = 2;
    @Api(from = 23) public static final int NO_DEXOPT_NEEDED = 0;
    @Api(from = 23, to = 25) public static final int DEX2OAT_NEEDED = 1;
    @Api(from = 23, to = 25) public static final int PATCHOAT_NEEDED = 2;
    @Api(from = 23, to = 25) public static final int SELF_PATCHOAT_NEEDED = 3;
    @Api(from = 26) public static final int DEX2OAT_FROM_SCRATCH = 1;
    @Api(from = 26) public static final int DEX2OAT_FOR_BOOT_IMAGE = 2;
    @Api(from = 26) public static final int DEX2OAT_FOR_FILTER = 3;
    @Api(from = 26, to = 28) public static final int DEX2OAT_FOR_RELOCATION = 4;

    @Api(to = 20, as = "mCookie") private int intCookie;
    @Api(from = 21, to = 22, as = "mCookie") private long longCookie;
    /** A {@code long[]}, whose first element is for the optimised file. */
    @Api(from = 23) private Object mCookie;
    @Api(from = 24) private Object mInternalCookie;
    private final String mFileName;
    @Api(to = 24) private CloseGuard guard;

    public DexFile(File file) throws IOException {
        this(file.getPath());
    }

    public DexFile(String fileName) throws IOException {
        setCookie(open(fileName, null));
        mFileName = fileName;
    }

    @Api(from = 24)
    DexFile(File file, ClassLoader loader, DexPathList.Element[] elements) throws IOException {
        this(file);
    }

    @Api(from = 24)
    DexFile(String fileName, ClassLoader loader, DexPathList.Element[] elements) throws IOException {
        this(fileName);
    }

    @Api(from = 26, to = 28)
    DexFile(ByteBuffer buffer) throws IOException {
        setCookie(DexRuntime.open(buffer));
        mFileName = null;
    }

    @Api(from = 29)
    DexFile(ByteBuffer[] buffers, ClassLoader loader, DexPathList.Element[] elements) throws IOException {
        setCookie(DexRuntime.open(buffers));
        mFileName = null;
    }

    @Api(to = 23)
    private DexFile(String sourceName, String outputName, int flags) throws IOException {
        requireOwnedFolder(outputName);
        setCookie(open(sourceName, outputName));
        mFileName = sourceName;
    }

    @Api(from = 24)
    private DexFile(String sourceName, String outputName, int flags, ClassLoader loader, DexPathList.Element[] elements)
            throws IOException {
        requireOwnedFolder(outputName);
        setCookie(open(sourceName, outputName));
        mFileName = sourceName;
    }

    @Api(helper = true)
    private static int open(String source, String output) throws IOException {
        return DexRuntime.open(new File(source).getAbsolutePath(), output == null ? null : new File(output).getAbsolutePath());
    }

    @Api(helper = true)
    private static void requireOwnedFolder(String output) {
        String directory = output == null ? null : new File(output).getParent();
        if (Rules.OPTIMIZED_DIRECTORY_OWNED && directory != null && DexRuntime.isForeign(directory)) {
            throw new IllegalArgumentException("Optimized data directory " + directory + " is not owned by the current"
                    + " user. Shared storage cannot protect your application from code injection attacks.");
        }
    }

    @Api(to = 23, as = "loadDex")
    public static DexFile loadDex14(String sourcePathName, String outputPathName, int flags) throws IOException {
        return new DexFile(sourcePathName, outputPathName, flags);
    }

    @Api(from = 24)
    public static DexFile loadDex(String sourcePathName, String outputPathName, int flags) throws IOException {
        return loadDex(sourcePathName, outputPathName, flags, null, null);
    }

    @Api(from = 24)
    static DexFile loadDex(String source, String output, int flags, ClassLoader loader, DexPathList.Element[] elements)
            throws IOException {
        return new DexFile(source, output, flags, loader, elements);
    }

    @Api(from = 34)
    public static boolean isReadOnlyJavaDclEnforced() {
        return Rules.WRITABLE_DEX_REFUSED;
    }

    public static boolean isDexOptNeeded(String fileName) throws IOException {
        return DexRuntime.needsOptimizing(new File(fileName).getAbsolutePath());
    }

    public String getName() {
        return mFileName;
    }

    /** Defines the class in {@code loader} without asking it first; returns null if it is not here or cannot link. */
    public Class<?> loadClass(String name, ClassLoader loader) {
        return define(name, loader, null);
    }

    @Api(to = 18)
    public Class<?> loadClassBinaryName(String name, ClassLoader loader) {
        return define(name, loader, null);
    }

    @Api(from = 19)
    public Class<?> loadClassBinaryName(String name, ClassLoader loader, List<Throwable> suppressed) {
        return define(name, loader, suppressed);
    }

    @Api(helper = true)
    Class<?> define(String name, ClassLoader loader, List<Throwable> suppressed) {
        return define(cookie(), name, loader, suppressed);
    }

    @Api(helper = true)
    private static Class<?> define(int cookie, String name, ClassLoader loader, List<Throwable> suppressed) {
        try {
            return DexRuntime.define(cookie, name, loader);
        } catch (ClassNotFoundException | NoClassDefFoundError failure) {
            if (suppressed != null) {
                suppressed.add(failure);
            }
            return null;
        }
    }

    public Enumeration<String> entries() {
        return Collections.enumeration(Arrays.asList(DexRuntime.classNames(cookie())));
    }

    @Api(from = 28)
    public long getStaticSizeOfDexFile() {
        return DexRuntime.size(cookie());
    }

    public void close() throws IOException {
        DexRuntime.close(cookie());
        setCookie(0);
    }

    @Override
    protected void finalize() throws IOException {
        close();
    }

    /** Dalvik prints a file by its identity hash. This one is the same at every run, so that {@code check} can foretell it. */
    @Api(to = 20, helper = true)
    @Override
    public int hashCode() {
        return mFileName.hashCode();
    }

    @Api(from = 21)
    @Override
    public String toString() {
        return mFileName != null ? mFileName : "InMemoryDexFile[cookie=" + Arrays.toString((long[]) mCookie) + "]";
    }

    // What packers call by reflection, to work with cookies of their own.

    @Api(to = 18)
    private static int openDexFile(byte[] contents) throws IOException {
        return DexRuntime.open(ByteBuffer.wrap(contents));
    }

    @Api(to = 20, as = "openDexFile")
    private static int openDexFile14(String source, String output, int flags) throws IOException {
        return open(source, output);
    }

    @Api(from = 21, to = 22, as = "openDexFile")
    private static long openDexFile21(String source, String output, int flags) throws IOException {
        return open(source, output);
    }

    @Api(from = 23, to = 23)
    private static Object openDexFile(String source, String output, int flags) throws IOException {
        return wrap(open(source, output));
    }

    @Api(from = 24)
    private static Object openDexFile(String source, String output, int flags, ClassLoader loader, DexPathList.Element[] elements)
            throws IOException {
        return wrap(open(source, output));
    }

    @Api(to = 18)
    private static Class<?> defineClass(String name, ClassLoader loader, int cookie) throws ClassNotFoundException {
        return DexRuntime.define(cookie, name, loader);
    }

    @Api(from = 19, to = 20)
    private static Class<?> defineClassNative(String name, ClassLoader loader, int cookie) throws ClassNotFoundException {
        return DexRuntime.define(cookie, name, loader);
    }

    @Api(from = 21, to = 22)
    private static Class<?> defineClassNative(String name, ClassLoader loader, long cookie) throws ClassNotFoundException {
        return DexRuntime.define((int) cookie, name, loader);
    }

    @Api(from = 23, to = 23)
    private static Class<?> defineClassNative(String name, ClassLoader loader, Object cookie) throws ClassNotFoundException {
        return DexRuntime.define(unwrap(cookie), name, loader);
    }

    @Api(from = 24)
    private static Class<?> defineClassNative(String name, ClassLoader loader, Object cookie, DexFile dexFile)
            throws ClassNotFoundException {
        return DexRuntime.define(unwrap(cookie), name, loader);
    }

    @Api(to = 20)
    private static String[] getClassNameList(int cookie) {
        return DexRuntime.classNames(cookie);
    }

    @Api(from = 21, to = 22)
    private static String[] getClassNameList(long cookie) {
        return DexRuntime.classNames((int) cookie);
    }

    @Api(from = 23)
    private static String[] getClassNameList(Object cookie) {
        return DexRuntime.classNames(unwrap(cookie));
    }

    @Api(from = 19, to = 20)
    private static Class<?> defineClass(String name, ClassLoader loader, int cookie, List<Throwable> suppressed) {
        return define(cookie, name, loader, suppressed);
    }

    @Api(from = 21, to = 22)
    private static Class<?> defineClass(String name, ClassLoader loader, long cookie, List<Throwable> suppressed) {
        return define((int) cookie, name, loader, suppressed);
    }

    @Api(from = 23, to = 23)
    private static Class<?> defineClass(String name, ClassLoader loader, Object cookie, List<Throwable> suppressed) {
        return define(unwrap(cookie), name, loader, suppressed);
    }

    @Api(from = 24)
    private static Class<?> defineClass(String name, ClassLoader loader, Object cookie, DexFile dexFile, List<Throwable> suppressed) {
        return define(unwrap(cookie), name, loader, suppressed);
    }

    @Api(from = 19, to = 20, as = "openDexFileNative")
    private static int openDexFileNative19(String source, String output, int flags) throws IOException {
        return open(source, output);
    }

    @Api(from = 21, to = 22, as = "openDexFileNative")
    private static long openDexFileNative21(String source, String output, int flags) throws IOException {
        return open(source, output);
    }

    @Api(from = 23, to = 23)
    private static Object openDexFileNative(String source, String output, int flags) throws IOException {
        return wrap(open(source, output));
    }

    @Api(from = 24)
    private static Object openDexFileNative(String source, String output, int flags, ClassLoader loader, DexPathList.Element[] elements)
            throws IOException {
        return wrap(open(source, output));
    }

    @Api(from = 26, to = 28)
    private static Object openInMemoryDexFile(ByteBuffer buffer) throws IOException {
        return wrap(DexRuntime.open(buffer));
    }

    @Api(from = 26, to = 28)
    private static Object createCookieWithArray(byte[] array, int start, int end) throws IOException {
        return wrap(DexRuntime.open(ByteBuffer.wrap(array, start, end - start)));
    }

    @Api(from = 26, to = 28)
    private static Object createCookieWithDirectBuffer(ByteBuffer buffer, int start, int end) throws IOException {
        return wrap(DexRuntime.open(buffer));
    }

    @Api(from = 29)
    private static Object openInMemoryDexFiles(ByteBuffer[] buffers, ClassLoader loader, DexPathList.Element[] elements) throws IOException {
        return wrap(DexRuntime.open(buffers));
    }

    @Api(from = 29)
    private static Object openInMemoryDexFilesNative(
            ByteBuffer[] buffers, byte[][] arrays, int[] starts, int[] ends, ClassLoader loader, DexPathList.Element[] elements)
            throws IOException {
        return wrap(DexRuntime.open(buffers));
    }

    @Api(to = 20)
    private static void closeDexFile(int cookie) {
        DexRuntime.close(cookie);
    }

    @Api(from = 21, to = 22)
    private static void closeDexFile(long cookie) {
        DexRuntime.close((int) cookie);
    }

    @Api(from = 23, to = 23, as = "closeDexFile")
    private static void closeDexFile23(Object cookie) {
        DexRuntime.close(unwrap(cookie));
    }

    @Api(from = 24)
    private static boolean closeDexFile(Object cookie) {
        DexRuntime.close(unwrap(cookie));
        return true;
    }

    @Api(from = 28)
    private static long getStaticSizeOfDexFile(Object cookie) {
        return DexRuntime.size(unwrap(cookie));
    }

    // No code is under the restrictions on hidden API, and classes are verified when they are first used.

    @Api(from = 28)
    void setTrusted() {}

    @Api(from = 28)
    private static void setTrusted(Object cookie) {}

    @Api(from = 29, to = 30)
    void verifyInBackground(ClassLoader loader, String context) {}

    @Api(from = 31)
    void verifyInBackground(ClassLoader loader) {}

    @Api(from = 29, to = 30)
    private static void verifyInBackgroundNative(Object cookie, ClassLoader loader, String context) {}

    @Api(from = 31)
    private static void verifyInBackgroundNative(Object cookie, ClassLoader loader) {}

    // There are no oat files. Code can find these methods, and calling one says that clinit lacks it.

    @Api(from = 24) native boolean isBackedByOatFile();
    @Api(from = 24) private static native boolean isBackedByOatFile(Object cookie);
    @Api(from = 29, to = 30) static native String getClassLoaderContext(ClassLoader loader, DexPathList.Element[] elements);
    @Api(from = 21, to = 22) public static native byte isDexOptNeededInternal(String file, String pkg, String isa, boolean defer);
    @Api(from = 23, to = 26) public static native int getDexOptNeeded(String file, String isa, String filter, boolean flag);
    @Api(from = 27) public static native int getDexOptNeeded(String file, String isa, String filter, boolean newProfile, boolean downgrade);
    @Api(from = 28) public static native int getDexOptNeeded(String file, String isa, String filter, String context, boolean newProfile, boolean downgrade);
    @Api(from = 24, to = 35) public static native String getDexFileStatus(String file, String isa);
    @Api(from = 25, to = 25) public static native String getDexFileOutputPath(String file, String isa);
    @Api(from = 26) public static native String[] getDexFileOutputPaths(String file, String isa);
    @Api(from = 28) public static native OptimizationInfo getDexFileOptimizationInfo(String file, String isa);
    @Api(from = 28) private static native String[] getDexFileOptimizationStatus(String file, String isa);
    @Api(from = 24) public static native boolean isValidCompilerFilter(String filter);
    @Api(from = 24) public static native boolean isProfileGuidedCompilerFilter(String filter);
    @Api(from = 34) public static native boolean isOptimizedCompilerFilter(String filter);
    @Api(from = 34) public static native boolean isVerifiedCompilerFilter(String filter);
    @Api(from = 24) public static native String getNonProfileGuidedCompilerFilter(String filter);
    @Api(from = 26) public static native String getSafeModeCompilerFilter(String filter);

    @Api(from = 28)
    public static final class OptimizationInfo {
        @Api(helper = true)
        private OptimizationInfo() {}
    }

    // The cookie, whatever its type.

    @Api(to = 20, as = "cookie", helper = true)
    private int cookie14() {
        return intCookie;
    }

    @Api(from = 21, to = 22, as = "cookie", helper = true)
    private int cookie21() {
        return (int) longCookie;
    }

    @Api(from = 23, helper = true)
    private int cookie() {
        return unwrap(mCookie);
    }

    @Api(to = 20, as = "setCookie", helper = true)
    private void setCookie14(int cookie) {
        intCookie = cookie;
    }

    @Api(from = 21, to = 22, as = "setCookie", helper = true)
    private void setCookie21(int cookie) {
        longCookie = cookie;
    }

    @Api(from = 23, to = 23, as = "setCookie", helper = true)
    private void setCookie23(int cookie) {
        mCookie = wrap(cookie);
    }

    @Api(from = 24, helper = true)
    private void setCookie(int cookie) {
        mCookie = mInternalCookie = wrap(cookie);
    }

    @Api(from = 23, helper = true)
    private static long[] wrap(int cookie) {
        return cookie == 0 ? null : new long[] {0, cookie};
    }

    @Api(from = 23, helper = true)
    private static int unwrap(Object cookie) {
        return cookie == null ? 0 : (int) ((long[]) cookie)[1];
    }
}
