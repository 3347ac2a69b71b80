package android.app;

import android.content.Context;
import android.content.ContextWrapper;
import android.content.SharedPreferences;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.res.AssetManager;
import android.content.res.Resources;
import android.os.Environment;
import android.os.Looper;
import clinit.Api;
import clinit.Splits;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.util.HashMap;
import java.util.Map;

/** The context behind every component's wrapper. */
class ContextImpl extends Context {
    @Api(helper = true) private static final Map<File, SharedPreferencesImpl> PREFERENCES = new HashMap<>();

    final LoadedApk mPackageInfo;
    final ActivityThread mMainThread;
    /** Null unless this is the context of an isolated split, or reflection sets it. */
    @Api(from = 26) private ClassLoader mClassLoader;

    private Resources mResources;
    private Context mOuterContext = this;

    @Api(helper = true)
    ContextImpl(LoadedApk packageInfo) {
        mPackageInfo = packageInfo;
        mMainThread = packageInfo.mActivityThread;
        mResources = packageInfo.resources();
    }

    final void setOuterContext(Context context) {
        mOuterContext = context;
    }

    final Context getOuterContext() {
        return mOuterContext;
    }

    static ContextImpl getImpl(Context context) {
        return context instanceof ContextWrapper ? getImpl(((ContextWrapper) context).getBaseContext()) : (ContextImpl) context;
    }

    @Api(to = 25, as = "getClassLoader")
    public ClassLoader getClassLoader14() {
        return mPackageInfo.getClassLoader();
    }

    @Api(from = 26)
    @Override
    public ClassLoader getClassLoader() {
        return mClassLoader != null ? mClassLoader : mPackageInfo.getClassLoader();
    }

    @Api(from = 26)
    @Override
    public Context createContextForSplit(String splitName) throws PackageManager.NameNotFoundException {
        if (!Splits.areIsolated()) {
            return this;
        }
        ContextImpl context = new ContextImpl(mPackageInfo);
        context.mClassLoader = mPackageInfo.getSplitClassLoader(splitName);
        return context;
    }

    @Override
    public Looper getMainLooper() {
        return Looper.getMainLooper();
    }

    @Override
    public AssetManager getAssets() {
        return getResources().getAssets();
    }

    @Override
    public Resources getResources() {
        return mResources;
    }

    @Override
    public PackageManager getPackageManager() {
        return mMainThread.packageManager;
    }

    /** Null until {@code attachBaseContext} has returned. */
    @Override
    public Context getApplicationContext() {
        return mPackageInfo.getApplication();
    }

    @Override
    public String getPackageName() {
        return mPackageInfo.getPackageName();
    }

    @Override
    public ApplicationInfo getApplicationInfo() {
        return mPackageInfo.getApplicationInfo();
    }

    @Override
    public String getPackageCodePath() {
        return mPackageInfo.getAppDir();
    }

    @Override
    public String getPackageResourcePath() {
        return mPackageInfo.getResDir();
    }

    @Override
    public SharedPreferences getSharedPreferences(String name, int mode) {
        File file = child(new File(getApplicationInfo().dataDir, "shared_prefs"), name + ".xml");
        synchronized (PREFERENCES) {
            if (!PREFERENCES.containsKey(file)) {
                PREFERENCES.put(file, new SharedPreferencesImpl(file));
            }
            return PREFERENCES.get(file);
        }
    }

    @Api(from = 24)
    @Override
    public File getDataDir() {
        return new File(getApplicationInfo().dataDir);
    }

    @Override
    public File getFilesDir() {
        return folder("files");
    }

    @Api(from = 21)
    @Override
    public File getNoBackupFilesDir() {
        return folder("no_backup");
    }

    @Override
    public File getCacheDir() {
        return folder("cache");
    }

    @Api(from = 21)
    @Override
    public File getCodeCacheDir() {
        return folder("code_cache");
    }

    @Override
    public File getExternalFilesDir(String type) {
        return externalFolder(type == null ? "files" : "files/" + type);
    }

    @Override
    public File getExternalCacheDir() {
        return externalFolder("cache");
    }

    @Override
    public File getDir(String name, int mode) {
        return folder("app_" + name);
    }

    @Override
    public File getFileStreamPath(String name) {
        return child(getFilesDir(), name);
    }

    @Override
    public FileInputStream openFileInput(String name) throws FileNotFoundException {
        return new FileInputStream(getFileStreamPath(name));
    }

    @Override
    public FileOutputStream openFileOutput(String name, int mode) throws FileNotFoundException {
        return new FileOutputStream(getFileStreamPath(name), (mode & MODE_APPEND) != 0);
    }

    @Override
    public boolean deleteFile(String name) {
        return getFileStreamPath(name).delete();
    }

    @Override
    public String[] fileList() {
        String[] names = getFilesDir().list();
        return names == null ? new String[0] : names;
    }

    @Api(helper = true)
    private File folder(String name) {
        File folder = child(new File(getApplicationInfo().dataDir), name);
        folder.mkdirs();
        return folder;
    }

    @Api(helper = true)
    private File externalFolder(String path) {
        File folder = new File(Environment.getExternalStorageDirectory(), "Android/data/" + getPackageName() + "/" + path);
        folder.mkdirs();
        return folder;
    }

    @Api(helper = true)
    private static File child(File folder, String name) {
        if (name.indexOf('/') >= 0) {
            throw new IllegalArgumentException("File " + name + " contains a path separator");
        }
        return new File(folder, name);
    }
}
