package clinit.system.app;

import android.app.ActivityThread;
import android.app.Application;
import android.content.ComponentName;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.ProviderInfo;
import android.content.pm.ResolveInfo;
import android.content.pm.ServiceInfo;
import android.content.res.Resources;
import android.os.Build;
import android.os.Process;
import clinit.Device;
import clinit.system.Call;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.Phone;
import clinit.system.Replaces;
import clinit.system.res.Apk;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The one app on the device, as the framework's own {@code PackageParser} reads it. */
public final class InstalledPackage {
    public static final String SYSTEM = "android";
    private static final String PARSER = "android.content.pm.PackageParser";
    private static final int SIGNATURE_FLAGS = 0x40 | PackageManager.GET_SIGNING_CERTIFICATES;
    /** What the system adds to a query once its user has unlocked the device. */
    private static final int UNLOCKED = PackageManager.MATCH_DIRECT_BOOT_AWARE | PackageManager.MATCH_DIRECT_BOOT_UNAWARE;

    private static InstalledPackage instance;

    public final String name;
    /** A {@code PackageParser.Package}. */
    private final Object parsed;
    private final String[] apks;

    private InstalledPackage(Object parsed, String[] apks) {
        this.parsed = parsed;
        this.apks = apks;
        name = Members.get(parsed, "packageName");
    }

    public static synchronized InstalledPackage get() {
        if (instance == null) {
            throw Call.notProvided("asking about an app in a process that has none");
        }
        return instance;
    }

    /** The first APK is the base. */
    static void install(String[] apks, String dataFolder, String libraryPath) {
        // The parser is written for the system's process, which has an application by then.
        ActivityThread thread = ActivityThread.currentActivityThread();
        Application system = new Application();
        Members.set(system, "mBase", Members.call(thread, "getSystemContext"));
        Members.set(thread, "mInitialApplication", system);
        Object parsed = parse(new File(apks[0]), apks.length > 1);
        Members.set(thread, "mInitialApplication", null);
        if (parsed == null) {
            throw new IllegalArgumentException(apks[0] + ": INSTALL_PARSE_FAILED_MANIFEST_MALFORMED");
        }
        register(parsed, apks, dataFolder, libraryPath);
    }

    /** Splits lie beside their base. Before API 21 a fault gives null. */
    private static Object parse(File base, boolean hasSplits) {
        if (Phone.LEVEL < 21) {
            return Members.call(Members.create(PARSER, base.getPath()), "parsePackage", base, base.getPath(), Resources.getSystem().getDisplayMetrics());
        }
        Object parser = Members.create(PARSER);
        return hasSplits ? Members.call(parser, "parseClusterPackage", base.getParentFile()) : Members.call(parser, "parseMonolithicPackage", base);
    }

    /** A package for code that has no manifest. */
    @SuppressWarnings("deprecation")
    static void installBlank(String name, String classPath, String dataFolder) throws IOException {
        Apk.treatAsEmpty(classPath);
        Object parsed = Members.create(PARSER + "$Package", name);
        ApplicationInfo app = Members.get(parsed, "applicationInfo");
        app.flags |= ApplicationInfo.FLAG_HAS_CODE | ApplicationInfo.FLAG_SUPPORTS_SCREEN_DENSITIES | ApplicationInfo.FLAG_RESIZEABLE_FOR_SCREENS;
        app.targetSdkVersion = Phone.LEVEL;
        register(parsed, new String[] {classPath}, dataFolder, dataFolder + "/lib");
    }

    /** Fills in what a device's installer would. */
    private static void register(Object parsed, String[] apks, String dataFolder, String libraryPath) {
        ApplicationInfo app = Members.get(parsed, "applicationInfo");
        app.uid = Phone.APP_UID;
        app.flags |= ApplicationInfo.FLAG_INSTALLED;
        app.processName = app.processName == null ? app.packageName : app.processName;
        app.targetSdkVersion = Device.targetSdk() == 0 ? app.targetSdkVersion : Device.targetSdk();
        app.sourceDir = app.publicSourceDir = apks[0];
        app.nativeLibraryDir = libraryPath.split(":")[0];
        if (Phone.LEVEL >= 21) {
            app.splitSourceDirs = app.splitPublicSourceDirs = Members.get(parsed, "splitCodePaths");
            app.primaryCpuAbi = Device.abi();
        }
        if (Phone.LEVEL >= 26) {
            app.splitNames = Members.get(parsed, "splitNames");
        }
        DataFolders.path = dataFolder;
        DataFolders.initForUser(app);
        synchronized (InstalledPackage.class) {
            instance = new InstalledPackage(parsed, apks);
        }
    }

    public static PackageInfo describeSystem() {
        PackageInfo info = new PackageInfo();
        ApplicationInfo system = info.applicationInfo = new ApplicationInfo();
        info.packageName = system.packageName = system.processName = SYSTEM;
        info.versionName = Build.VERSION.RELEASE;
        Members.set(info, "versionCode", Phone.LEVEL);
        system.targetSdkVersion = Phone.LEVEL;
        system.uid = Process.SYSTEM_UID;
        system.flags = ApplicationInfo.FLAG_SYSTEM | ApplicationInfo.FLAG_INSTALLED;
        system.sourceDir = system.publicSourceDir = Apk.FRAMEWORK_PATH;
        return info;
    }

    /** The state of an app that is installed and enabled. */
    private static Object userState() {
        return Phone.LEVEL >= 33
                ? Members.get(Members.type("android.content.pm.pkg.FrameworkPackageUserState"), "DEFAULT")
                : Members.create("android.content.pm.PackageUserState");
    }

    public PackageInfo info(int flags) {
        long installed = new File(apks[0]).lastModified();
        PackageInfo info = Members.call(
                Members.type(PARSER), "generatePackageInfo", parsed, flags & ~SIGNATURE_FLAGS | UNLOCKED, installed, installed, userState());
        if ((flags & SIGNATURE_FLAGS) != 0) {
            Signatures.addTo(info, apks[0], flags);
        }
        for (int i = 0; info.requestedPermissionsFlags != null && i < info.requestedPermissionsFlags.length; i++) {
            info.requestedPermissionsFlags[i] |= PackageInfo.REQUESTED_PERMISSION_GRANTED;
        }
        return info;
    }

    public ApplicationInfo application(int flags) {
        return info(flags).applicationInfo;
    }

    public boolean requests(String permission) {
        return Members.<List<String>>get(parsed, "requestedPermissions").contains(permission);
    }

    public List<ProviderInfo> providers(int flags) {
        ProviderInfo[] providers = info(flags | PackageManager.GET_PROVIDERS).providers;
        List<ProviderInfo> all = new ArrayList<>();
        for (ProviderInfo provider : providers == null ? new ProviderInfo[0] : providers) {
            if (provider.authority != null) {
                all.add(provider);
            }
        }
        return all;
    }

    /** {@code kind} is the parser's list: {@code activities}, {@code receivers}, {@code services} or {@code providers}. */
    public ComponentInfo component(String kind, ComponentName wanted, int flags) {
        for (Object component : Members.<List<?>>get(parsed, kind)) {
            if (wanted.getPackageName().equals(name) && wanted.getClassName().equals(Members.get(component, "className"))) {
                return describe(kind, component, flags);
            }
        }
        return null;
    }

    private ComponentInfo describe(String kind, Object component, int flags) {
        String generator = kind.equals("services") ? "generateServiceInfo" : kind.equals("providers") ? "generateProviderInfo" : "generateActivityInfo";
        return Members.call(Members.type(PARSER), generator, component, flags, userState());
    }

    public List<ResolveInfo> resolve(String kind, Intent intent, int flags) {
        List<ResolveInfo> found = new ArrayList<>();
        ComponentName named = intent.getComponent();
        String packageName = named != null ? named.getPackageName() : intent.getPackage();
        for (Object component : packageName == null || packageName.equals(name) ? Members.<List<?>>get(parsed, kind) : Collections.emptyList()) {
            if (named != null ? named.getClassName().equals(Members.get(component, "className")) : hasFilterFor(component, intent, flags)) {
                ResolveInfo match = new ResolveInfo();
                ComponentInfo info = describe(kind, component, flags);
                Members.set(match, info instanceof ServiceInfo ? "serviceInfo" : info instanceof ProviderInfo ? "providerInfo" : "activityInfo", info);
                found.add(match);
            }
        }
        return found;
    }

    private static boolean hasFilterFor(Object component, Intent intent, int flags) {
        boolean needsDefault = (flags & PackageManager.MATCH_DEFAULT_ONLY) != 0;
        for (IntentFilter filter : Members.<List<IntentFilter>>get(component, "intents")) {
            int match = filter.match(intent.getAction(), intent.getType(), intent.getScheme(), intent.getData(), intent.getCategories(), "clinit");
            if (match >= 0 && (!needsDefault || filter.hasCategory(Intent.CATEGORY_DEFAULT))) {
                return true;
            }
        }
        return false;
    }

    /** The framework would work an app's folders out from {@code /data}. */
    @Implements("android.content.pm.ApplicationInfo")
    static final class DataFolders {
        static String path;

        @Replaces
        static void initForUser(ApplicationInfo app) {
            app.dataDir = path;
            Members.setIfPresent(app, "credentialProtectedDataDir", path);
            // The sandbox gives an app one folder, so its storage for before the first unlock lies within that.
            Members.setIfPresent(app, "deviceProtectedDataDir", path + "/device_protected");
        }
    }

    @Implements("android.content.pm.PackageManager")
    static final class OldDataFolders {
        @Replaces
        static String getDataDirForUser() {
            return DataFolders.path;
        }
    }
}
