package clinit;

/** The device's rules, each read from the row of the same name in the linker's table, which describes them. */
public final class Rules {
    public static final boolean DALVIK = has("Dalvik");
    public static final boolean PARENT_MISS_SUPPRESSED = has("ParentMissSuppressed");
    public static final boolean OPTIMIZED_DIRECTORY_USED = has("OptimizedDirectoryUsed");
    public static final boolean OPTIMIZED_DIRECTORY_REQUIRED = has("OptimizedDirectoryRequired");
    public static final boolean OPTIMIZED_DIRECTORY_OWNED = has("OptimizedDirectoryOwned");
    public static final boolean DIRECTORIES_ON_DEX_PATH = has("DirectoriesOnDexPath");
    public static final boolean RAW_DEX_FAILURE_SUPPRESSED = has("RawDexFailureSuppressed");
    public static final boolean WRITABLE_DEX_REFUSED = has("WritableDexRefused");
    public static final boolean LIBRARIES_IN_ARCHIVES = has("LibrariesInArchives");
    public static final boolean LIBRARIES_UNLOADED = has("LibrariesUnloaded");
    public static final boolean LIBRARY_NAME_CHECKED = has("LibraryNameChecked");
    public static final boolean LIBRARY_MISS_GOES_TO_LINKER = has("LibraryMissGoesToLinker");

    private Rules() {}

    private static native boolean has(String rule);
}
