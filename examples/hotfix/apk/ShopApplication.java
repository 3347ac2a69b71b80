package shop;

import android.app.Application;
import android.content.Context;
import java.io.File;

/** The shop as an APK. It installs the patch that the property `patch` names, before it uses any other class. */
public final class ShopApplication extends Application {
    @Override
    protected void attachBaseContext(Context base) {
        super.attachBaseContext(base);
        String patch = System.getProperty("patch");
        try {
            if (patch != null) {
                HotFix.install(new File(patch), getDir("oat", MODE_PRIVATE), getClassLoader());
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void onCreate() {
        System.out.println(Cart.receipt());
    }
}
