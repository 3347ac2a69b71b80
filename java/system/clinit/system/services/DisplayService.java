package clinit.system.services;

import android.graphics.Point;
import android.view.Display;
import android.view.DisplayInfo;
import android.view.IWindowSession;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.Phone;

/** The one display, and the window manager. No window is ever added. */
@Implements(
        value = {"android.hardware.display.IDisplayManager", "android.view.IWindowManager"},
        ignoring = {"getPreferredWideGamutColorSpaceId", "isKeyguardLocked", "isKeyguardSecure", "getDefaultDisplayRotation", "getRotation", "inKeyguardRestrictedInputMode", "disableKeyguard", "reenableKeyguard", "getWindowInsets", "useBLAST", "getOverlaySupport"})
final class DisplayService {
    private DisplayService() {}

    static int[] getDisplayIds() {
        return new int[] {Display.DEFAULT_DISPLAY};
    }

    static DisplayInfo getDisplayInfo(int id) {
        if (id != Display.DEFAULT_DISPLAY) {
            return null;
        }
        DisplayInfo display = new DisplayInfo();
        display.name = "Built-in Screen";
        display.type = Display.TYPE_INTERNAL;
        display.appWidth = display.logicalWidth = display.smallestNominalAppWidth = display.smallestNominalAppHeight = Phone.WIDTH;
        display.appHeight = display.logicalHeight = display.largestNominalAppWidth = display.largestNominalAppHeight = Phone.HEIGHT;
        display.physicalXDpi = display.physicalYDpi = display.logicalDensityDpi = Phone.DENSITY;
        Members.setIfPresent(display, "state", Display.STATE_ON);
        Members.setIfPresent(display, "refreshRate", Phone.REFRESH_RATE);
        if (Phone.LEVEL >= 23) {
            display.modeId = display.defaultModeId = 1;
            display.supportedModes = new Display.Mode[] {new Display.Mode(1, Phone.WIDTH, Phone.HEIGHT, Phone.REFRESH_RATE)};
            Members.setIfPresent(display, "appsSupportedModes", display.supportedModes);
        }
        return display;
    }

    static void getInitialDisplaySize(Point size) {
        size.set(Phone.WIDTH, Phone.HEIGHT);
    }

    static float getAnimationScale() {
        return 1;
    }

    static float getCurrentAnimatorScale() {
        return 1;
    }

    static boolean hasNavigationBar() {
        return true;
    }

    static boolean isInTouchMode() {
        return true;
    }

    static IWindowSession openSession() {
        return IWindowSession.Stub.asInterface(Services.checkService("window session"));
    }

    /** A dialog or a popup is inflated, and then is not shown. */
    @Implements(value = "android.view.WindowManagerGlobal", ignoring = {"addView", "updateViewLayout", "removeView"})
    static final class Windows {}
}
