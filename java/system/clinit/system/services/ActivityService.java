package clinit.system.services;

import android.app.ActivityManager;
import android.app.IActivityClientController;
import android.app.PendingIntent;
import android.content.ComponentName;
import android.content.IIntentSender;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.pm.ProviderInfo;
import android.content.pm.ResolveInfo;
import android.os.BatteryManager;
import android.os.Binder;
import android.provider.Settings;
import clinit.Device;
import clinit.system.Call;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.Phone;
import clinit.system.app.InstalledPackage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The activity manager. It starts nothing on an app's request, and delivers no broadcast. */
@Implements(
        value = {"android.app.IActivityManager", "android.app.IActivityTaskManager", "android.app.IActivityClientController"},
        ignoring = {
            "finishAttachApplication", "publishContentProviders", "refContentProvider", "removeContentProvider", "setRenderThread",
            "addPackageDependency", "setTaskDescription", "setRequestedOrientation", "getDisplayId", "getActivityDisplayId",
            "getActivityOptions", "getCallingActivity", "getCallingPackage", "isInMultiWindowMode", "isInPictureInPictureMode",
            "isUserAMonkey", "overridePendingTransition", "overrideActivityTransition", "setShowWhenLocked", "setTurnScreenOn",
            "setImmersive", "reportActivityFullyDrawn", "handleApplicationStrictModeViolation", "handleApplicationWtf",
            "stopService", "unbindService", "cancelIntentSender", "getEnclosingActivityContainer", "isBackgroundRestricted",
            "getLockTaskModeState", "isInLockTaskMode", "reportStartInfoViewTimestamps", "addStartInfoTimestamp",
            "setProcessStateSummary", "invalidateHomeTaskSnapshot", "setRecentsScreenshotEnabled"
        })
public final class ActivityService {
    private static final long MEMORY = 4L << 30;

    /** Runs when the process announces itself. */
    public static Runnable onAttach;

    private ActivityService() {}

    static void attachApplication() {
        onAttach.run();
    }

    static IActivityClientController getActivityClientController() {
        return IActivityClientController.Stub.asInterface(Services.checkService("activity client"));
    }

    /** The app's own providers are found before this is asked, unless they are of another process or were not started. */
    static Object getContentProvider(Call call) {
        String authority = null;
        for (Object argument : call.arguments) {
            authority = argument instanceof String ? (String) argument : authority;
        }
        boolean isSettings = Settings.AUTHORITY.equals(authority);
        ProviderInfo info = isSettings ? SettingsProvider.describe() : PackageService.resolveContentProvider(authority, PackageManager.GET_META_DATA);
        if (info == null) {
            return null;
        }
        Object holder = Members.create(Phone.LEVEL >= 26 ? "android.app.ContentProviderHolder" : "android.app.IActivityManager$ContentProviderHolder", info);
        Members.set(holder, "noReleaseNeeded", true);
        // Given no provider, the framework makes it in this process.
        Members.set(holder, "provider", isSettings ? SettingsProvider.transport() : null);
        return holder;
    }

    static int checkPermission(String permission) {
        return PackageService.checkPermission(permission);
    }

    static int checkPermissionWithToken(String permission) {
        return checkPermission(permission);
    }

    static int checkPermissionForDevice(String permission) {
        return checkPermission(permission);
    }

    static List<ActivityManager.RunningAppProcessInfo> getRunningAppProcesses() {
        ApplicationInfo app = InstalledPackage.get().application(0);
        ActivityManager.RunningAppProcessInfo process = new ActivityManager.RunningAppProcessInfo(app.processName, Device.pid(), new String[] {app.packageName});
        getMyMemoryState(process);
        return new ArrayList<>(Collections.singleton(process));
    }

    static void getMyMemoryState(ActivityManager.RunningAppProcessInfo process) {
        process.pid = Device.pid();
        process.uid = Phone.APP_UID;
        process.importance = ActivityManager.RunningAppProcessInfo.IMPORTANCE_FOREGROUND;
    }

    static void getMemoryInfo(ActivityManager.MemoryInfo memory) {
        memory.totalMem = MEMORY;
        memory.availMem = MEMORY / 2;
    }

    static List<Object> getServices() {
        return new ArrayList<>();
    }

    static List<Object> getHistoricalProcessExitReasons() {
        return new ArrayList<>();
    }

    /** The stack of full-screen activities. */
    static int getActivityStackId() {
        return 1;
    }

    static int getTaskForActivity() {
        return 1;
    }

    static boolean isTopOfTask() {
        return true;
    }

    static int getRequestedOrientation() {
        return ActivityInfo.SCREEN_ORIENTATION_UNSPECIFIED;
    }

    static boolean finishActivity() {
        return true;
    }

    static boolean moveActivityTaskToBack() {
        return true;
    }

    static void finishActivityAffinity() {}

    static int startActivity(Intent intent) {
        Services.passOver("starting an activity", intent);
        return ActivityManager.START_SUCCESS;
    }

    /** Null if the app has no such service. */
    static ComponentName startService(Intent intent) {
        ResolveInfo found = PackageService.resolveService(intent);
        Services.passOver("starting a service", intent);
        return found == null ? null : new ComponentName(found.serviceInfo.packageName, found.serviceInfo.name);
    }

    static int bindService(Intent intent) {
        return startService(intent) == null ? 0 : 1;
    }

    static int bindIsolatedService(Intent intent) {
        return bindService(intent);
    }

    static int bindServiceInstance(Intent intent) {
        return bindService(intent);
    }

    static void broadcastIntent(Intent intent) {
        Services.passOver("delivering a broadcast", intent);
    }

    static void broadcastIntentWithFeature(Intent intent) {
        broadcastIntent(intent);
    }

    /** The result is the sticky broadcast that matches. Every device has one for its battery. */
    static Intent registerReceiver(IntentFilter filter) {
        if (filter == null || !filter.hasAction(Intent.ACTION_BATTERY_CHANGED)) {
            return null;
        }
        return new Intent(Intent.ACTION_BATTERY_CHANGED)
                .putExtra(BatteryManager.EXTRA_PRESENT, true)
                .putExtra(BatteryManager.EXTRA_STATUS, BatteryManager.BATTERY_STATUS_FULL)
                .putExtra(BatteryManager.EXTRA_PLUGGED, BatteryManager.BATTERY_PLUGGED_AC)
                .putExtra(BatteryManager.EXTRA_LEVEL, 100)
                .putExtra(BatteryManager.EXTRA_SCALE, 100);
    }

    static Intent registerReceiverWithFeature(IntentFilter filter) {
        return registerReceiver(filter);
    }

    /** A pending intent that is never sent. None lasts from an earlier run, so one that must exist already is null. */
    static IIntentSender getIntentSender(Intent[] intents, String[] types, int flags) {
        return (flags & PendingIntent.FLAG_NO_CREATE) != 0 ? null : IIntentSender.Stub.asInterface(new Binder());
    }

    static IIntentSender getIntentSenderWithFeature(Intent[] intents, String[] types, int flags) {
        return getIntentSender(intents, types, flags);
    }
}
