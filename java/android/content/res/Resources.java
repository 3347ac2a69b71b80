package android.content.res;

import clinit.Api;

/** The way to an app's assets. The resource table is not provided. */
public class Resources {
    private final AssetManager mAssets;
    @Api(from = 24) ClassLoader mClassLoader;

    public Resources(AssetManager assets) {
        mAssets = assets;
    }

    public final AssetManager getAssets() {
        return mAssets;
    }
}
