package clinit.system.services;

import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.ProviderInfo;
import android.content.pm.ResolveInfo;
import clinit.system.Implements;
import clinit.system.Phone;
import clinit.system.app.InstalledPackage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The package manager. It knows the app and the system, and the app has every permission that it asks for. */
@Implements(
        value = {"android.content.pm.IPackageManager", "android.permission.IPermissionManager"},
        ignoring = {
            "notifyPackageUse", "notifyDexLoad", "performDexOptIfNeeded", "getInstallerPackageName", "isInstantApp", "isSafeMode",
            "isPackageSuspendedForUser", "shouldShowRequestPermissionRationale", "isPermissionRevokedByPolicy", "getPropertyAsUser",
            "getProperty", "logAppProcessStartIfNeeded", "isFirstBoot", "getSdkSandboxPackageName", "getInstrumentationInfo", "getInstrumentationInfoAsUser"
        })
final class PackageService {
    private static final List<String> FEATURES =
            Arrays.asList(PackageManager.FEATURE_TOUCHSCREEN, PackageManager.FEATURE_FAKETOUCH, PackageManager.FEATURE_SCREEN_PORTRAIT);
    private static final Map<ComponentName, Integer> ENABLED_SETTINGS = new ConcurrentHashMap<>();

    private PackageService() {}

    private static InstalledPackage app() {
        return InstalledPackage.get();
    }

    static PackageInfo getPackageInfo(String name, long flags) {
        if (name.equals(app().name)) {
            return app().info((int) flags);
        }
        return name.equals(InstalledPackage.SYSTEM) ? InstalledPackage.describeSystem() : null;
    }

    static ApplicationInfo getApplicationInfo(String name, long flags) {
        PackageInfo info = getPackageInfo(name, flags & PackageManager.GET_META_DATA);
        return info == null ? null : info.applicationInfo;
    }

    static List<PackageInfo> getInstalledPackages(long flags) {
        return Arrays.asList(getPackageInfo(InstalledPackage.SYSTEM, flags), getPackageInfo(app().name, flags));
    }

    static List<ApplicationInfo> getInstalledApplications(long flags) {
        return Arrays.asList(getApplicationInfo(InstalledPackage.SYSTEM, flags), getApplicationInfo(app().name, flags));
    }

    static String[] getPackagesForUid(int uid) {
        return uid == Phone.APP_UID ? new String[] {app().name} : null;
    }

    static String getNameForUid(int uid) {
        return uid == Phone.APP_UID ? app().name : null;
    }

    static int getPackageUid(String name) {
        return name.equals(app().name) ? Phone.APP_UID : -1;
    }

    static int getTargetSdkVersion(String name) {
        return name.equals(app().name) ? app().application(0).targetSdkVersion : -1;
    }

    static boolean isPackageAvailable(String name) {
        return getPackageInfo(name, 0) != null;
    }

    static ComponentInfo getActivityInfo(ComponentName name, long flags) {
        return app().component("activities", name, (int) flags);
    }

    static ComponentInfo getReceiverInfo(ComponentName name, long flags) {
        return app().component("receivers", name, (int) flags);
    }

    static ComponentInfo getServiceInfo(ComponentName name, long flags) {
        return app().component("services", name, (int) flags);
    }

    static ComponentInfo getProviderInfo(ComponentName name, long flags) {
        return app().component("providers", name, (int) flags);
    }

    static ProviderInfo resolveContentProvider(String authority, long flags) {
        for (ProviderInfo provider : app().providers((int) flags)) {
            if (Arrays.asList(provider.authority.split(";")).contains(authority)) {
                return provider;
            }
        }
        return null;
    }

    static List<ResolveInfo> queryIntentActivities(Intent intent, long flags) {
        return app().resolve("activities", intent, (int) flags);
    }

    static List<ResolveInfo> queryIntentReceivers(Intent intent, long flags) {
        return app().resolve("receivers", intent, (int) flags);
    }

    static List<ResolveInfo> queryIntentServices(Intent intent, long flags) {
        return app().resolve("services", intent, (int) flags);
    }

    static List<ResolveInfo> queryIntentContentProviders(Intent intent, long flags) {
        return app().resolve("providers", intent, (int) flags);
    }

    static ResolveInfo resolveIntent(Intent intent, long flags) {
        return firstOf(queryIntentActivities(intent, flags));
    }

    static ResolveInfo resolveService(Intent intent) {
        return firstOf(queryIntentServices(intent, 0));
    }

    private static ResolveInfo firstOf(List<ResolveInfo> found) {
        return found.isEmpty() ? null : found.get(0);
    }

    static void setComponentEnabledSetting(ComponentName name, int state) {
        ENABLED_SETTINGS.put(name, state);
    }

    static int getComponentEnabledSetting(ComponentName name) {
        return ENABLED_SETTINGS.getOrDefault(name, PackageManager.COMPONENT_ENABLED_STATE_DEFAULT);
    }

    static int getApplicationEnabledSetting(String name) {
        if (!isPackageAvailable(name)) {
            throw new IllegalArgumentException("Unknown package: " + name);
        }
        return PackageManager.COMPONENT_ENABLED_STATE_DEFAULT;
    }

    static int checkPermission(String permission) {
        return app().requests(permission) ? PackageManager.PERMISSION_GRANTED : PackageManager.PERMISSION_DENIED;
    }

    static int checkUidPermission(String permission) {
        return checkPermission(permission);
    }

    static int checkSignatures(String one, String other) {
        if (!isPackageAvailable(one) || !isPackageAvailable(other)) {
            return PackageManager.SIGNATURE_UNKNOWN_PACKAGE;
        }
        return one.equals(other) ? PackageManager.SIGNATURE_MATCH : PackageManager.SIGNATURE_NO_MATCH;
    }

    static boolean hasSystemFeature(String name) {
        return FEATURES.contains(name);
    }

    static List<Object> getSplitPermissions() {
        return new ArrayList<>();
    }

    static String getPermissionControllerPackageName() {
        return InstalledPackage.SYSTEM;
    }
}
