package android.app;

import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.res.AssetManager;
import android.content.res.Resources;
import clinit.Api;
import clinit.Splits;

/** An installed package in this process. Replacing {@code mClassLoader} changes where its components come from. */
public final class LoadedApk {
    final ActivityThread mActivityThread;
    @Api(helper = true) final Components components = new Components();
    private final String mPackageName;
    private ApplicationInfo mApplicationInfo;
    private String mAppDir;
    private String mResDir;
    private ClassLoader mClassLoader;
    private Application mApplication;
    Resources mResources;
    @Api(helper = true) private final String[] apks;
    @Api(helper = true) private final Splits splits;

    /** The loader is the app's default, which its component factory may replace. */
    @Api(helper = true)
    LoadedApk(ActivityThread thread, ApplicationInfo info, String[] apks, Splits splits, ClassLoader loader) {
        mActivityThread = thread;
        mApplicationInfo = info;
        mPackageName = info.packageName;
        mAppDir = mResDir = info.sourceDir;
        this.apks = apks;
        this.splits = splits;
        mClassLoader = components.prepare(loader, info);
    }

    public String getPackageName() {
        return mPackageName;
    }

    public ApplicationInfo getApplicationInfo() {
        return mApplicationInfo;
    }

    public ClassLoader getClassLoader() {
        return mClassLoader;
    }

    @Api(from = 26)
    ClassLoader getSplitClassLoader(String splitName) throws PackageManager.NameNotFoundException {
        if (splitName == null || !Splits.areIsolated()) {
            return mClassLoader;
        }
        ClassLoader loader = splits.loaderOf(splitName, mClassLoader);
        if (loader == null) {
            throw new PackageManager.NameNotFoundException("Split name '" + splitName + "' is not installed");
        }
        return loader;
    }

    public String getAppDir() {
        return mAppDir;
    }

    public String getResDir() {
        return mResDir;
    }

    Application getApplication() {
        return mApplication;
    }

    @Api(to = 25, as = "getResources")
    public Resources getResources14(ActivityThread mainThread) {
        return resources();
    }

    @Api(from = 26)
    public Resources getResources() {
        return resources();
    }

    @Api(helper = true)
    synchronized Resources resources() {
        if (mResources == null) {
            AssetManager assets = new AssetManager();
            assets.addAssetPath(mResDir);
            for (int split = 1; split < apks.length; split++) {
                assets.addAssetPath(apks[split]);
            }
            mResources = new Resources(assets);
        }
        return mResources;
    }

    /** Packers call this again, with {@code mApplication} cleared, to start the app that they wrap. */
    public Application makeApplication(boolean forceDefaultAppClass, Instrumentation instrumentation) {
        if (mApplication != null) {
            return mApplication;
        }
        String name = forceDefaultAppClass || mApplicationInfo.className == null
                ? Application.class.getName()
                : mApplicationInfo.className;
        Thread.currentThread().setContextClassLoader(mClassLoader);
        try {
            ContextImpl context = new ContextImpl(this);
            mApplication = mActivityThread.mInstrumentation.newApplication(mClassLoader, name, context);
            context.setOuterContext(mApplication);
        } catch (Exception e) {
            throw new RuntimeException("Unable to instantiate application " + name + ": " + e, e);
        }
        mActivityThread.mAllApplications.add(mApplication);
        if (instrumentation != null) {
            ActivityThread.create(mApplication, instrumentation);
        }
        return mApplication;
    }
}
