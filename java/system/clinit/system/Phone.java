package clinit.system;

import android.content.res.Configuration;
import android.graphics.Rect;
import android.util.DisplayMetrics;
import clinit.Device;
import java.util.Locale;

/** The device that an app finds itself on: a phone, held upright, with one user and no other app. */
public final class Phone {
    public static final int LEVEL = Device.api();
    /** The id of the first app that is installed. */
    public static final int APP_UID = 10_000;
    public static final int WIDTH = 1080;
    public static final int HEIGHT = 1920;
    public static final int DENSITY = 480;
    public static final float REFRESH_RATE = 60;

    private Phone() {}

    public static Configuration configuration() {
        Configuration configuration = new Configuration();
        configuration.setToDefaults();
        // The sandbox has no locale of its own, and then Java's is plain English.
        configuration.setLocale(Locale.getDefault().equals(Locale.ENGLISH) ? Locale.US : Locale.getDefault());
        configuration.densityDpi = DENSITY;
        configuration.screenWidthDp = configuration.smallestScreenWidthDp = WIDTH * DisplayMetrics.DENSITY_DEFAULT / DENSITY;
        configuration.screenHeightDp = HEIGHT * DisplayMetrics.DENSITY_DEFAULT / DENSITY;
        configuration.orientation = Configuration.ORIENTATION_PORTRAIT;
        configuration.screenLayout |= Configuration.SCREENLAYOUT_SIZE_NORMAL | Configuration.SCREENLAYOUT_LONG_YES;
        configuration.uiMode = Configuration.UI_MODE_TYPE_NORMAL | Configuration.UI_MODE_NIGHT_NO;
        configuration.touchscreen = Configuration.TOUCHSCREEN_FINGER;
        configuration.keyboard = Configuration.KEYBOARD_NOKEYS;
        configuration.keyboardHidden = Configuration.KEYBOARDHIDDEN_NO;
        configuration.hardKeyboardHidden = Configuration.HARDKEYBOARDHIDDEN_YES;
        configuration.navigation = Configuration.NAVIGATION_NONAV;
        configuration.navigationHidden = Configuration.NAVIGATIONHIDDEN_YES;
        if (LEVEL >= 28) {
            configuration.windowConfiguration.setBounds(new Rect(0, 0, WIDTH, HEIGHT));
            configuration.windowConfiguration.setAppBounds(0, 0, WIDTH, HEIGHT);
        }
        if (LEVEL >= 31) {
            configuration.windowConfiguration.setMaxBounds(0, 0, WIDTH, HEIGHT);
        }
        return configuration;
    }
}
