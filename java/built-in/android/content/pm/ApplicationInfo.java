package android.content.pm;

import clinit.Api;

/** The manifest's {@code application} element, and where the app is installed. */
public class ApplicationInfo extends PackageItemInfo {
    public static final int FLAG_SYSTEM = 1;
    public static final int FLAG_DEBUGGABLE = 1 << 1;
    public static final int FLAG_HAS_CODE = 1 << 2;
    @Api(from = 23) public static final int FLAG_EXTRACT_NATIVE_LIBS = 1 << 28;

    public String className;
    public String processName;
    public int flags;
    public int uid;
    public boolean enabled = true;
    public int targetSdkVersion;
    public String sourceDir;
    public String publicSourceDir;
    public String dataDir;
    public String nativeLibraryDir;
    public String[] sharedLibraryFiles;
    @Api(from = 21) public String[] splitSourceDirs;
    @Api(from = 21) public String[] splitPublicSourceDirs;
    @Api(from = 21) public String primaryCpuAbi;
    @Api(from = 24) public int minSdkVersion;
    @Api(from = 28) public String appComponentFactory;
}
