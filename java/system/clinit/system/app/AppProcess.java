package clinit.system.app;

import android.app.ActivityThread;
import android.app.Application;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.pm.ProviderInfo;
import android.content.res.CompatibilityInfo;
import android.content.res.Configuration;
import android.os.Binder;
import android.os.Build;
import android.os.Bundle;
import android.os.Handler;
import clinit.CrashHandler;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.Phone;
import clinit.system.os.QueueNatives;
import clinit.system.services.ActivityService;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Starts an app on the real {@code ActivityThread}, by telling it what the activity manager would. */
final class AppProcess {
    private static final int BIND_APPLICATION = 110;

    private AppProcess() {}

    /** The runtime's entry for {@code clinit app}. The first APK is the base, and {@code activity} may be null. */
    static void launch(String[] apks, String dataFolder, String libraryPath, boolean providers, String activity) {
        Thread.setDefaultUncaughtExceptionHandler(new CrashHandler());
        ActivityService.onAttach = () -> {
            InstalledPackage.install(apks, dataFolder, libraryPath);
            ActivityThread thread = ActivityThread.currentActivityThread();
            Handler main = Members.get(thread, "mH");
            main.obtainMessage(BIND_APPLICATION, bindData(thread, true, providers)).sendToTarget();
            if (activity != null) {
                main.post(() -> launchActivity(thread, activity));
            }
            main.post(QueueNatives::endWhenIdle);
        };
        ActivityThread.main(new String[0]);
    }

    /** The runtime's entry for {@code clinit call}. The main looper has been prepared, and does not run. */
    static Application applicationForCalls(String[] apks, String packageName, String dataFolder, boolean startsApp) throws IOException {
        ActivityService.onAttach = () -> {};
        if (Phone.LEVEL >= 30) {
            ActivityThread.initializeMainlineModules();
        }
        ActivityThread thread = Members.create(ActivityThread.class);
        Members.call(thread, "attach", false);
        Members.set(ActivityThread.class, "sMainThreadHandler", Members.get(thread, "mH"));
        if (apks.length == 0) {
            InstalledPackage.installBlank(packageName, System.getProperty("java.class.path"), dataFolder);
        } else {
            InstalledPackage.install(apks, dataFolder, dataFolder + "/lib");
        }
        Object data = bindData(thread, startsApp, startsApp);
        useSystemLoader(Members.get(data, "appInfo"));
        Members.call(thread, "handleBindApplication", data);
        return thread.getApplication();
    }

    /** The method that is called must see the same classes as the app does. */
    private static void useSystemLoader(ApplicationInfo app) {
        List<String> path = new ArrayList<>(Collections.singleton(app.sourceDir));
        if (Phone.LEVEL >= 21 && app.splitSourceDirs != null) {
            Collections.addAll(path, app.splitSourceDirs);
        }
        // The class is not public up to API 23.
        Object cache = Members.call(Members.type("android.app.ApplicationLoaders"), "getDefault");
        Map<String, ClassLoader> loaders = Members.get(cache, "mLoaders");
        loaders.put(String.join(":", path), ClassLoader.getSystemClassLoader());
        loaders.put(app.sourceDir, ClassLoader.getSystemClassLoader());
    }

    private static Object bindData(ActivityThread thread, boolean runsOwnCode, boolean startsProviders) {
        ApplicationInfo app = new ApplicationInfo(InstalledPackage.get().application(0));
        if (!runsOwnCode) {
            app.className = null;
            Members.setIfPresent(app, "appComponentFactory", null);
        }
        new File(app.dataDir, "device_protected").mkdir();
        Members.set(thread, "mCoreSettings", new Bundle());
        Object data = Members.create("android.app.ActivityThread$AppBindData");
        Members.set(data, "processName", app.processName);
        Members.set(data, "appInfo", app);
        Members.set(data, "providers", startsProviders ? providersToStart(app) : null);
        Members.set(data, "config", Phone.configuration());
        Members.set(data, "compatInfo", CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO);
        Members.setIfPresent(data, "buildSerial", Build.UNKNOWN);
        if (Phone.LEVEL >= 30) {
            Members.set(data, "disabledCompatChanges", CompatChanges.disabledFor(app.targetSdkVersion));
            Members.setIfPresent(data, "mLoggableCompatChanges", new long[0]);
        }
        return data;
    }

    /** Those of the main process, highest {@code initOrder} first. */
    private static List<ProviderInfo> providersToStart(ApplicationInfo app) {
        List<ProviderInfo> providers = InstalledPackage.get().providers(PackageManager.GET_META_DATA | PackageManager.GET_URI_PERMISSION_PATTERNS);
        providers.removeIf(provider -> !provider.enabled || provider.processName != null && !provider.processName.equals(app.processName));
        providers.sort((one, other) -> Integer.compare(other.initOrder, one.initOrder));
        return providers.isEmpty() ? null : providers;
    }

    /** Goes as far as the end of {@code onCreate}. */
    private static void launchActivity(ActivityThread thread, String className) {
        ComponentName name = new ComponentName(InstalledPackage.get().name, className);
        ActivityInfo info = (ActivityInfo) InstalledPackage.get().component("activities", name, 0);
        Intent intent = new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER).setComponent(name);
        Object record = Members.create("android.app.ActivityThread$ActivityClientRecord");
        Members.set(record, "token", new Binder());
        Members.set(record, "intent", intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
        Members.set(record, "activityInfo", info);
        Members.set(record, "compatInfo", CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO);
        Members.setIfPresent(record, "overrideConfig", new Configuration());
        Members.call(thread, "performLaunchActivity", record);
    }

    /** What a process's start does that has no meaning here: there is no GPU, debugger, profile or key store. */
    @Implements(
            value = {
                "android.app.ActivityThread", "android.app.LoadedApk", "android.ddm.DdmHandleAppName", "android.os.GraphicsEnvironment",
                "android.security.keystore.AndroidKeyStoreProvider", "android.net.TrafficStats", "android.app.Activity", "android.app.ApplicationLoaders", "com.android.internal.os.DebugStore", "com.android.internal.compat.ChangeReporter", "org.apache.harmony.dalvik.ddmc.DdmServer"
            },
            ignoring = {
                "setupGraphicsSupport", "initZygoteChildHeapProfiling", "purgePendingResources", "setupJitProfileSupport",
                "registerAppInfoToArt", "setAppName", "setLayerPaths", "install", "init", "getDlWarning", "setupVulkanLayerPath", "beginEvent", "endEvent", "recordEvent", "reportChange", "sendChunk"
            })
    static final class Skipped {}
}
