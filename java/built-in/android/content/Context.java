package android.content;

import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.res.AssetManager;
import android.content.res.Resources;
import android.os.Looper;
import clinit.Api;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;

/** An app's view of its own package and files. System services, intents and content resolvers are not provided. */
public abstract class Context {
    public static final int MODE_PRIVATE = 0;
    public static final int MODE_WORLD_READABLE = 1;
    public static final int MODE_WORLD_WRITEABLE = 2;
    public static final int MODE_MULTI_PROCESS = 4;
    public static final int MODE_APPEND = 0x8000;

    public abstract AssetManager getAssets();

    public abstract Resources getResources();

    public final String getString(int resId) {
        return getResources().getString(resId);
    }

    public final String getString(int resId, Object... formatArgs) {
        return getResources().getString(resId, formatArgs);
    }

    public abstract PackageManager getPackageManager();

    public abstract Context getApplicationContext();

    public abstract ClassLoader getClassLoader();

    @Api(from = 26)
    public abstract Context createContextForSplit(String splitName) throws PackageManager.NameNotFoundException;

    public abstract Looper getMainLooper();

    public abstract String getPackageName();

    public abstract ApplicationInfo getApplicationInfo();

    public abstract String getPackageCodePath();

    public abstract String getPackageResourcePath();

    public abstract SharedPreferences getSharedPreferences(String name, int mode);

    @Api(from = 24)
    public abstract File getDataDir();

    public abstract File getFilesDir();

    @Api(from = 21)
    public abstract File getNoBackupFilesDir();

    public abstract File getCacheDir();

    @Api(from = 21)
    public abstract File getCodeCacheDir();

    public abstract File getExternalFilesDir(String type);

    public abstract File getExternalCacheDir();

    public abstract File getDir(String name, int mode);

    public abstract File getFileStreamPath(String name);

    public abstract FileInputStream openFileInput(String name) throws FileNotFoundException;

    public abstract FileOutputStream openFileOutput(String name, int mode) throws FileNotFoundException;

    public abstract boolean deleteFile(String name);

    public abstract String[] fileList();
}
