package android.app;

import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.ProviderInfo;
import android.os.Looper;
import clinit.Api;
import clinit.CrashHandler;
import clinit.Device;
import clinit.PackageParser;
import clinit.Splits;
import dalvik.system.PathClassLoader;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An app's process: it starts the components in a device's order, and wraps their failures in a device's words. */
public final class ActivityThread {
    @Api(helperTo = 17) private static ActivityThread sCurrentActivityThread;

    final Map<String, WeakReference<LoadedApk>> mPackages = new HashMap<>();
    final ArrayList<Application> mAllApplications = new ArrayList<>();
    final AppBindData mBoundApplication = new AppBindData();
    Instrumentation mInstrumentation = new Instrumentation();
    Application mInitialApplication;
    @Api(helper = true) final PackageManager packageManager;

    static final class AppBindData {
        LoadedApk info;
        ApplicationInfo appInfo;
        String processName;
        List<ProviderInfo> providers;
    }

    @Api(helper = true)
    private ActivityThread(PackageInfo installed) {
        packageManager = new ApplicationPackageManager(installed);
        mBoundApplication.appInfo = installed.applicationInfo;
        mBoundApplication.processName = installed.applicationInfo.processName;
        mBoundApplication.providers = providersToStart(installed);
    }

    /** The runtime's entry for {@code clinit app}. The first APK is the base, and {@code activity} may be null. */
    @Api(helper = true)
    static void launch(String[] apks, String dataDir, String libraryPath, boolean providers, String activity)
            throws IOException {
        Looper.prepareMainLooper();
        Thread.setDefaultUncaughtExceptionHandler(new CrashHandler());
        PackageInfo installed = describe(PackageParser.parse(apks), apks, dataDir, libraryPath);
        boolean hasCode = (installed.applicationInfo.flags & ApplicationInfo.FLAG_HAS_CODE) != 0;
        Splits splits = new Splits(apks, libraryPath);
        ClassLoader loader = new PathClassLoader(hasCode ? splits.basePath() : "", libraryPath, Object.class.getClassLoader());
        ActivityThread thread = bind(installed, apks, splits, loader);
        thread.startApplication(providers);
        if (activity != null) {
            thread.launchActivity(new Intent(Intent.ACTION_MAIN).setClassName(installed.packageName, activity));
        }
        Looper.loopUntilIdle();
    }

    /** The runtime's entry for {@code clinit call}: a context over the class path. The app's code runs only if it starts. */
    @Api(helper = true)
    static Application applicationForCalls(String[] apks, String packageName, String dataDir, boolean startsApp) throws IOException {
        PackageInfo info = apks.length == 0 ? PackageParser.blank(packageName) : PackageParser.parse(apks);
        if (apks.length == 0) {
            apks = new String[] {System.getProperty("java.class.path")};
        }
        if (!startsApp) {
            withoutFactory(info.applicationInfo);
        }
        describe(info, apks, dataDir, dataDir + "/lib");
        ActivityThread thread = bind(info, apks, new Splits(apks, dataDir + "/lib"), ClassLoader.getSystemClassLoader());
        if (startsApp) {
            thread.startApplication(true);
        } else {
            thread.mInitialApplication = thread.mBoundApplication.info.makeApplication(true, null);
        }
        return thread.mInitialApplication;
    }

    @Api(helper = true)
    private void startApplication(boolean providers) {
        if (!providers) {
            mBoundApplication.providers.clear();
        }
        Application application = mBoundApplication.info.makeApplication(false, null);
        mInitialApplication = application;
        if (mBoundApplication.providers != null) {
            installContentProviders(application, mBoundApplication.providers);
        }
        create(application, mInstrumentation);
    }

    private void installContentProviders(Context context, List<ProviderInfo> providers) {
        for (ProviderInfo provider : providers) {
            installProvider(context, provider);
        }
    }

    @Api(helper = true)
    private static PackageInfo describe(PackageInfo info, String[] apks, String dataDir, String libraryPath) {
        ApplicationInfo app = info.applicationInfo;
        app.sourceDir = app.publicSourceDir = apks[0];
        app.dataDir = dataDir;
        app.nativeLibraryDir = libraryPath.split(":")[0];
        app.uid = Device.uid();
        describeSplits(app, apks.length == 1 ? null : Arrays.copyOfRange(apks, 1, apks.length));
        info.firstInstallTime = info.lastUpdateTime = new File(apks[0]).lastModified();
        return info;
    }

    @Api(to = 20, as = "describeSplits", helper = true)
    private static void describeNoSplits(ApplicationInfo app, String[] splits) {}

    @Api(from = 21, helper = true)
    private static void describeSplits(ApplicationInfo app, String[] splits) {
        app.splitSourceDirs = app.splitPublicSourceDirs = splits;
        app.primaryCpuAbi = Device.abi();
    }

    @Api(to = 27, as = "withoutFactory", helper = true)
    private static void withoutFactory14(ApplicationInfo app) {}

    @Api(from = 28, helper = true)
    private static void withoutFactory(ApplicationInfo app) {
        app.appComponentFactory = null;
    }

    @Api(helper = true)
    private static ActivityThread bind(PackageInfo installed, String[] apks, Splits splits, ClassLoader loader) {
        ActivityThread thread = new ActivityThread(installed);
        sCurrentActivityThread = thread;
        thread.mBoundApplication.info = new LoadedApk(thread, installed.applicationInfo, apks, splits, loader);
        thread.mPackages.put(installed.packageName, new WeakReference<>(thread.mBoundApplication.info));
        return thread;
    }

    /** Those of the main process, highest {@code initOrder} first. */
    @Api(helper = true)
    private static List<ProviderInfo> providersToStart(PackageInfo installed) {
        List<ProviderInfo> ordered = new ArrayList<>();
        for (ProviderInfo provider : installed.providers == null ? new ProviderInfo[0] : installed.providers) {
            if (provider.enabled && provider.processName.equals(installed.applicationInfo.processName)) {
                int place = ordered.size();
                while (place > 0 && ordered.get(place - 1).initOrder < provider.initOrder) {
                    place--;
                }
                ordered.add(place, provider);
            }
        }
        return ordered;
    }

    @Api(helper = true)
    private void installProvider(Context application, ProviderInfo info) {
        boolean started = false;
        try {
            Context context = contextFor(application, info);
            components().provider(context.getClassLoader(), info.name).attachInfo(context, info);
            started = true;
        } catch (Exception e) {
            throw new RuntimeException("Unable to get provider " + info.name + ": " + e, e);
        } finally {
            if (!started) {
                Device.log("note: a provider has failed; --no-providers starts the app without them");
            }
        }
    }

    @Api(to = 25, as = "contextFor", helper = true)
    private static Context contextFor14(Context base, ComponentInfo component) {
        return base;
    }

    /** A component of an isolated split gets that split's class loader. */
    @Api(from = 26, helper = true)
    private static Context contextFor(Context base, ComponentInfo component) throws PackageManager.NameNotFoundException {
        return component.splitName == null ? base : base.createContextForSplit(component.splitName);
    }

    @Api(helper = true)
    static void create(Application application, Instrumentation instrumentation) {
        try {
            instrumentation.callApplicationOnCreate(application);
        } catch (Exception e) {
            throw new RuntimeException("Unable to create application " + application.getClass().getName() + ": " + e, e);
        }
    }

    @Api(helper = true)
    private void launchActivity(Intent intent) {
        LoadedApk apk = mBoundApplication.info;
        ComponentName component = intent.getComponent();
        Context context;
        Activity activity;
        try {
            ActivityInfo info = packageManager.getActivityInfo(component, 0);
            context = contextFor(new ContextImpl(apk), info);
            activity = mInstrumentation.newActivity(context.getClassLoader(), component.getClassName(), intent);
        } catch (Exception e) {
            throw new RuntimeException("Unable to instantiate activity " + component + ": " + e, e);
        }
        try {
            activity.attach(context, apk.getApplication(), intent);
            mInstrumentation.callActivityOnCreate(activity, null);
        } catch (Exception e) {
            throw new RuntimeException("Unable to start activity " + component + ": " + e, e);
        }
        if (!activity.mCalled) {
            throw new RuntimeException("Activity {" + component.flattenToString() + "} did not call through to super.onCreate()");
        }
    }

    @Api(helper = true)
    static Components components() {
        return sCurrentActivityThread.mBoundApplication.info.components;
    }

    /** Null outside an app. */
    public static ActivityThread currentActivityThread() {
        return sCurrentActivityThread;
    }

    public static Application currentApplication() {
        return sCurrentActivityThread == null ? null : sCurrentActivityThread.mInitialApplication;
    }

    public static String currentPackageName() {
        return sCurrentActivityThread == null ? null : sCurrentActivityThread.mBoundApplication.appInfo.packageName;
    }

    @Api(from = 18)
    public static String currentProcessName() {
        return sCurrentActivityThread == null ? null : sCurrentActivityThread.getProcessName();
    }

    public Application getApplication() {
        return mInitialApplication;
    }

    public Instrumentation getInstrumentation() {
        return mInstrumentation;
    }

    public String getProcessName() {
        return mBoundApplication.processName;
    }
}
