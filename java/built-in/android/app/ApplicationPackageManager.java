package android.app;

import android.content.ComponentName;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.ProviderInfo;
import android.content.pm.ServiceInfo;

/** The package manager of a device on which this app is the only one. */
final class ApplicationPackageManager extends PackageManager {
    private final PackageInfo installed;

    ApplicationPackageManager(PackageInfo installed) {
        this.installed = installed;
    }

    @Override
    public PackageInfo getPackageInfo(String packageName, int flags) throws NameNotFoundException {
        if (!installed.packageName.equals(packageName)) {
            throw new NameNotFoundException(packageName);
        }
        return installed;
    }

    @Override
    public ApplicationInfo getApplicationInfo(String packageName, int flags) throws NameNotFoundException {
        return getPackageInfo(packageName, flags).applicationInfo;
    }

    @Override
    public ActivityInfo getActivityInfo(ComponentName component, int flags) throws NameNotFoundException {
        return find(installed.activities, component);
    }

    @Override
    public ActivityInfo getReceiverInfo(ComponentName component, int flags) throws NameNotFoundException {
        return find(installed.receivers, component);
    }

    @Override
    public ServiceInfo getServiceInfo(ComponentName component, int flags) throws NameNotFoundException {
        return find(installed.services, component);
    }

    @Override
    public ProviderInfo getProviderInfo(ComponentName component, int flags) throws NameNotFoundException {
        return find(installed.providers, component);
    }

    private static <T extends ComponentInfo> T find(T[] components, ComponentName wanted) throws NameNotFoundException {
        for (int i = 0; components != null && i < components.length; i++) {
            if (wanted.equals(new ComponentName(components[i].packageName, components[i].name))) {
                return components[i];
            }
        }
        throw new NameNotFoundException(wanted.toString());
    }
}
