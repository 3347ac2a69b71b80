package shop;

import android.app.Application;
import android.content.Context;
import clinit.hotfix.HotFix;
import java.io.File;

/** The shop as an APK. The property `download` stands for a bundle that it has fetched from its server. */
public final class ShopApplication extends Application {
    @Override
    protected void attachBaseContext(Context base) {
        super.attachBaseContext(base);
        HotFix.apply(this, base, Key.PUBLIC);
    }

    @Override
    public void onCreate() {
        String download = System.getProperty("download");
        if (download != null) {
            System.out.println("staged: " + HotFix.stage(this, new File(download), Key.PUBLIC).succeeded());
        }
    }
}
