package clinit;

import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageItemInfo;
import android.content.pm.ProviderInfo;
import android.content.pm.ServiceInfo;
import android.os.Bundle;
import java.io.IOException;
import java.util.Arrays;

/** Builds a {@link PackageInfo} from what the runtime's reader of binary manifests reports, in document order. */
public final class PackageParser {
    private final PackageInfo info = new PackageInfo();
    private final ApplicationInfo app = new ApplicationInfo();
    /** The element that {@code meta-data} now belongs to. */
    private PackageItemInfo current = app;

    private PackageParser() {
        info.applicationInfo = app;
    }

    /** The first APK is the base. Splits add their components. */
    public static PackageInfo parse(String... apks) throws IOException {
        PackageParser parser = new PackageParser();
        for (int i = 0; i < apks.length; i++) {
            parser.read(apks[i], i == 0);
        }
        return parser.info;
    }

    /** A package for code that has no manifest. */
    public static PackageInfo blank(String packageName) {
        PackageParser parser = new PackageParser();
        parser.manifest(packageName, 0, null, 1, Device.targetSdk());
        parser.application(null, null, ApplicationInfo.FLAG_HAS_CODE);
        return parser.info;
    }

    private native void read(String apk, boolean isBase) throws IOException;

    private void manifest(String packageName, int versionCode, String versionName, int minSdk, int targetSdk) {
        info.packageName = app.packageName = app.processName = packageName;
        info.versionCode = versionCode;
        info.versionName = versionName;
        app.targetSdkVersion = targetSdk;
        setMinSdk(minSdk);
    }

    private void application(String className, String componentFactory, int flags) {
        app.name = app.className = className;
        app.flags = flags;
        setComponentFactory(componentFactory);
    }

    private void component(String kind, String className, boolean enabled, boolean exported, String process) {
        ComponentInfo component;
        if (kind.equals("provider")) {
            ProviderInfo provider = new ProviderInfo();
            info.providers = append(info.providers, new ProviderInfo[] {provider});
            component = provider;
        } else if (kind.equals("service")) {
            ServiceInfo service = new ServiceInfo();
            info.services = append(info.services, new ServiceInfo[] {service});
            component = service;
        } else {
            ActivityInfo[] one = {new ActivityInfo()};
            if (kind.equals("activity")) {
                info.activities = append(info.activities, one);
            } else {
                info.receivers = append(info.receivers, one);
            }
            component = one[0];
        }
        component.name = className;
        component.packageName = app.packageName;
        component.applicationInfo = app;
        component.enabled = enabled;
        component.exported = exported;
        component.processName = process == null ? app.processName : process.startsWith(":") ? app.packageName + process : process;
        current = component;
    }

    @Api(to = 25, as = "split")
    private void dropSplit(String name) {}

    @Api(from = 26)
    private void split(String name) {
        ((ComponentInfo) current).splitName = name;
    }

    private void provider(String authority, int initOrder, boolean grantUriPermissions) {
        ProviderInfo provider = (ProviderInfo) current;
        provider.authority = authority;
        provider.initOrder = initOrder;
        provider.grantUriPermissions = grantUriPermissions;
    }

    private static <T> T[] append(T[] earlier, T[] one) {
        if (earlier == null) {
            return one;
        }
        T[] all = Arrays.copyOf(earlier, earlier.length + 1);
        all[earlier.length] = one[0];
        return all;
    }

    private Bundle metaData() {
        if (current.metaData == null) {
            current.metaData = new Bundle();
        }
        return current.metaData;
    }

    @Api(to = 23, as = "setMinSdk")
    private void dropMinSdk(int minSdk) {}

    @Api(from = 24)
    private void setMinSdk(int minSdk) {
        app.minSdkVersion = minSdk;
    }

    @Api(to = 27, as = "setComponentFactory")
    private void dropComponentFactory(String className) {}

    @Api(from = 28)
    private void setComponentFactory(String className) {
        app.appComponentFactory = className;
    }
}
