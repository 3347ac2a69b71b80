package clinit.system.os;

import android.os.Environment;
import clinit.Device;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.Phone;
import clinit.system.Replaces;
import java.io.File;

/** Where shared storage is. A device has it from its environment and its storage service. */
@Implements({"android.os.Environment", "android.os.Environment$UserEnvironment"})
final class Storage {
    private Storage() {}

    @Replaces
    static File[] getExternalDirs() {
        return new File[] {new File(Device.folder("sdcard"))};
    }

    /** Before API 23 the constructor finds the folders. */
    @Replaces
    static void construct(Environment.UserEnvironment environment, int user) {
        Members.setIfPresent(environment, "mUserId", user);
        if (Phone.LEVEL < 23) {
            Members.set(environment, "mExternalDirsForApp", getExternalDirs());
            Members.set(environment, "mExternalDirsForVold", getExternalDirs());
            Members.set(environment, "mEmulatedDirForDirect", getExternalDirs()[0]);
        }
    }

    @Replaces
    static String getExternalStorageState() {
        return Environment.MEDIA_MOUNTED;
    }

    @Replaces
    static String getStorageState() {
        return Environment.MEDIA_MOUNTED;
    }

    @Replaces
    static boolean isExternalStorageEmulated() {
        return true;
    }

    @Replaces
    static boolean isExternalStorageRemovable() {
        return false;
    }

    @Replaces
    static File getDataDirectory() {
        return new File(Device.folder("data"));
    }

    @Implements(value = {"android.os.storage.IStorageManager", "android.os.storage.IMountService"}, ignoring = "fixupAppDir")
    static final class Service {
        /** Before API 28 the result is an error number. */
        static int mkdirs(String packageName, String path) {
            File folder = new File(path);
            return folder.mkdirs() || folder.isDirectory() ? 0 : -1;
        }

        static boolean isUserKeyUnlocked() {
            return true;
        }

        static boolean isCeStorageUnlocked() {
            return true;
        }
    }

    /** The device has no vendor's partitions, so nothing overlays the framework's resources. */
    @Implements("com.android.internal.content.om.OverlayConfig")
    static final class Overlays {
        @Replaces
        static void construct() {}

        @Replaces
        static String[] createImmutableFrameworkIdmapsInZygote() {
            return new String[0];
        }
    }
}
