package clinit.system.app;

import android.content.res.AssetManager;

/**
 * Initialises the classes that every app needs, before the VM is saved as a snapshot. As in a device's zygote, none of them
 * may keep anything of one process: its locale, its environment, its folders or an address.
 */
final class Zygote {
    /** Each is a package and then its classes. A level need not have them all. */
    private static final String[] PRELOADED = {
        "android.app ActivityThread Activity Application ApplicationLoaders ApplicationPackageManager"
                + " AppOpsManager ContextImpl Instrumentation LoadedApk ResourcesManager SystemServiceRegistry WindowConfiguration",
        "android.content Intent IntentFilter ContentResolver ContentProvider ComponentName",
        "android.content.pm ApplicationInfo ActivityInfo PackageInfo PackageManager PackageParser",
        "android.content.res AssetManager CompatibilityInfo Configuration Resources ResourcesImpl TypedArray XmlBlock",
        "android.graphics Typeface Paint Bitmap Canvas ColorSpace",
        "android.net Uri ConnectivityManager",
        "android.os Binder Build Bundle Handler Looper Message Parcel Process StrictMode Trace",
        "android.view View ViewGroup Display DisplayInfo",
        "com.android.internal R$styleable",
        "dalvik.system BaseDexClassLoader DexFile DexPathList PathClassLoader VMRuntime",
        "libcore.io Libcore",
        "clinit.system.app AppProcess CompatChanges InstalledPackage",
        "clinit.system.services ActivityService DisplayService PackageService Services",
    };

    private Zygote() {}

    /** For the runtime. */
    static void preload() {
        for (String line : PRELOADED) {
            String[] words = line.split(" ");
            for (int i = 1; i < words.length; i++) {
                try {
                    Class.forName(words[0] + "." + words[i]);
                } catch (ClassNotFoundException ofOtherLevels) {
                    continue;
                }
            }
        }
        AssetManager.getSystem();
    }
}
