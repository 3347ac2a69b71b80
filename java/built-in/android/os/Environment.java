package android.os;

import clinit.Device;
import java.io.File;

/** The device's shared storage, where plugins and patches are often put by hand. */
public class Environment {
    public static final String MEDIA_MOUNTED = "mounted";

    public static File getExternalStorageDirectory() {
        return new File(Device.folder("sdcard"));
    }

    public static String getExternalStorageState() {
        return MEDIA_MOUNTED;
    }
}
