package android.content.pm;

import android.content.ComponentName;
import android.util.AndroidException;
import clinit.PackageParser;
import java.io.IOException;

/** Manifests: the app's own, and any plugin's. Answers are whole, whatever the flags ask for. */
public abstract class PackageManager {
    public static final int GET_ACTIVITIES = 1;
    public static final int GET_RECEIVERS = 2;
    public static final int GET_SERVICES = 4;
    public static final int GET_PROVIDERS = 8;
    public static final int GET_META_DATA = 0x80;

    public abstract PackageInfo getPackageInfo(String packageName, int flags) throws NameNotFoundException;

    public abstract ApplicationInfo getApplicationInfo(String packageName, int flags) throws NameNotFoundException;

    public abstract ActivityInfo getActivityInfo(ComponentName component, int flags) throws NameNotFoundException;

    public abstract ActivityInfo getReceiverInfo(ComponentName component, int flags) throws NameNotFoundException;

    public abstract ServiceInfo getServiceInfo(ComponentName component, int flags) throws NameNotFoundException;

    public abstract ProviderInfo getProviderInfo(ComponentName component, int flags) throws NameNotFoundException;

    /** Null if the file is not an APK. */
    public PackageInfo getPackageArchiveInfo(String archiveFilePath, int flags) {
        try {
            return PackageParser.parse(archiveFilePath);
        } catch (IOException notAnApk) {
            return null;
        }
    }

    public static class NameNotFoundException extends AndroidException {
        private static final long serialVersionUID = 1;

        public NameNotFoundException() {}

        public NameNotFoundException(String name) {
            super(name);
        }
    }
}
