package clinit.system.res;

import android.content.res.AssetManager;
import android.os.ParcelFileDescriptor;
import android.util.Log;
import android.util.SparseArray;
import android.util.TypedValue;
import clinit.system.Call;
import clinit.system.Handles;
import clinit.system.Implements;
import clinit.system.Members;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** {@code AssetManager} before API 28, in terms of {@link AssetNatives}. Where that gives a cookie, this gives one less. */
@Implements(value = "android.content.res.AssetManager", to = 27, ignoring = "dumpTheme")
final class OldAssetNatives {
    private OldAssetNatives() {}

    private static long handle(AssetManager manager) {
        return Members.<Number>get(manager, "mObject").longValue();
    }

    private static Assets assets(AssetManager manager) {
        return Handles.get(handle(manager));
    }

    private static int block(int cookie) {
        return Math.max(cookie - 1, -1);
    }

    static void init(AssetManager manager) {
        Members.set(manager, "mObject", AssetNatives.create());
        addAssetPath(manager, Apk.FRAMEWORK_PATH);
    }

    static void destroy(AssetManager manager) {
        Handles.free(handle(manager));
        Members.set(manager, "mObject", 0);
    }

    /** Returns the cookie, or zero if the file cannot be read. */
    static int addAssetPath(AssetManager manager, String path) {
        List<Apk> apks = new ArrayList<>(assets(manager).apks());
        try {
            Apk apk = Apk.open(path);
            if (!apks.contains(apk)) {
                apks.add(apk);
                assets(manager).setApks(apks);
            }
            return apks.indexOf(apk) + 1;
        } catch (IOException unreadable) {
            Log.w("asset", unreadable.getMessage());
            return 0;
        }
    }

    static boolean isUpToDate() {
        return true;
    }

    static int getStringBlockCount(AssetManager manager) {
        return assets(manager).apks().size();
    }

    static long getNativeStringBlock(AssetManager manager, int block) {
        return assets(manager).apks().get(block).table.strings.handle;
    }

    static String getCookieName(AssetManager manager, int cookie) {
        return assets(manager).apks().get(cookie - 1).path;
    }

    static void setConfiguration(AssetManager manager, Call call) {
        AssetNatives.setConfiguration(handle(manager), call);
    }

    static SparseArray<String> getAssignedPackageIdentifiers(AssetManager manager) {
        return AssetNatives.getAssignedPackageIdentifiers(handle(manager));
    }

    static String[] getLocales(AssetManager manager) {
        return assets(manager).locales(false);
    }

    static String[] getNonSystemLocales(AssetManager manager) {
        return assets(manager).locales(true);
    }

    static String[] list(AssetManager manager, String folder) throws IOException {
        return assets(manager).list(folder);
    }

    static long openAsset(AssetManager manager, String name) throws IOException {
        return AssetNatives.openAsset(handle(manager), name);
    }

    static long openNonAsset(AssetManager manager, int cookie, String name) throws IOException {
        return AssetNatives.openNonAsset(handle(manager), cookie, name);
    }

    static long openXmlAsset(AssetManager manager, int cookie, String name) throws IOException {
        return AssetNatives.openXmlAsset(handle(manager), cookie, name);
    }

    static ParcelFileDescriptor openAssetFd(AssetManager manager, String name, long[] range) throws IOException {
        return AssetNatives.openAssetFd(handle(manager), name, range);
    }

    static ParcelFileDescriptor openNonAssetFd(AssetManager manager, int cookie, String name, long[] range) throws IOException {
        return AssetNatives.openNonAssetFd(handle(manager), cookie, name, range);
    }

    static void destroyAsset(long asset) {
        Handles.free(asset);
    }

    static int readAssetChar(long asset) {
        return AssetNatives.assetReadChar(asset);
    }

    static int readAsset(long asset, byte[] into, int offset, int length) {
        return AssetNatives.assetRead(asset, into, offset, length);
    }

    static long seekAsset(long asset, long offset, int whence) {
        return AssetNatives.assetSeek(asset, offset, whence);
    }

    static long getAssetLength(long asset) {
        return AssetNatives.assetGetLength(asset);
    }

    static long getAssetRemainingLength(long asset) {
        return AssetNatives.assetGetRemainingLength(asset);
    }

    static int loadResourceValue(AssetManager manager, int id, short density, TypedValue out, boolean resolves) {
        return block(AssetNatives.getResourceValue(handle(manager), id, density, out, resolves));
    }

    static int loadResourceBagValue(AssetManager manager, int id, int key, TypedValue out) {
        return block(AssetNatives.getResourceBagValue(handle(manager), id, key, out));
    }

    static int[] getStyleAttributes(AssetManager manager, int style) {
        return AssetNatives.getStyleAttributes(handle(manager), style);
    }

    static int getArraySize(AssetManager manager, int id) {
        return AssetNatives.getResourceArraySize(handle(manager), id);
    }

    static int retrieveArray(AssetManager manager, int id, int[] out) {
        return AssetNatives.getResourceArray(handle(manager), id, out);
    }

    static String[] getArrayStringResource(AssetManager manager, int id) {
        return AssetNatives.getResourceStringArray(handle(manager), id);
    }

    static int[] getArrayStringInfo(AssetManager manager, int id) {
        int[] places = AssetNatives.getResourceStringArrayInfo(handle(manager), id);
        for (int i = 0; places != null && i < places.length; i += 2) {
            places[i] = block(places[i]);
        }
        return places;
    }

    static int[] getArrayIntResource(AssetManager manager, int id) {
        return AssetNatives.getResourceIntArray(handle(manager), id);
    }

    static int getResourceIdentifier(AssetManager manager, String name, String type, String packageName) {
        return assets(manager).idOf(name, type, packageName);
    }

    static String getResourceName(AssetManager manager, int id) {
        return AssetNatives.getResourceName(handle(manager), id);
    }

    static String getResourcePackageName(AssetManager manager, int id) {
        return AssetNatives.getResourcePackageName(handle(manager), id);
    }

    static String getResourceTypeName(AssetManager manager, int id) {
        return AssetNatives.getResourceTypeName(handle(manager), id);
    }

    static String getResourceEntryName(AssetManager manager, int id) {
        return AssetNatives.getResourceEntryName(handle(manager), id);
    }

    static void applyStyle(long theme, int styleAttribute, int style, long xml, int[] attributes, int[] values, int[] indices) {
        AssetNatives.applyStyleWithArray(0, theme, styleAttribute, style, xml, attributes, values, indices);
    }

    static void applyStyle(long theme, int styleAttribute, int style, long xml, int[] attributes, int length, long values, long indices) {
        AssetNatives.applyStyle(0, theme, styleAttribute, style, xml, attributes, values, indices);
    }

    static void resolveAttrs(long theme, int styleAttribute, int style, int[] references, int[] attributes, int[] values, int[] indices) {
        AssetNatives.resolveAttrs(0, theme, styleAttribute, style, references, attributes, values, indices);
    }

    static void retrieveAttributes(AssetManager manager, long xml, int[] attributes, int[] values, int[] indices) {
        AssetNatives.retrieveAttributes(handle(manager), xml, attributes, values, indices);
    }

    static long newTheme(AssetManager manager) {
        return AssetNatives.themeCreate(handle(manager));
    }

    static void deleteTheme(long theme) {
        Handles.free(theme);
    }

    static void applyThemeStyle(long theme, int style, boolean force) {
        AssetNatives.themeApplyStyle(0, theme, style, force);
    }

    static void copyTheme(long to, long from) {
        AssetNatives.themeCopy(to, from);
    }

    static void clearTheme(long theme) {
        AssetNatives.themeClear(theme);
    }

    static int loadThemeAttributeValue(long theme, int attribute, TypedValue out, boolean resolves) {
        return block(AssetNatives.themeGetAttributeValue(0, theme, attribute, out, resolves));
    }

    static int getThemeChangingConfigurations(long theme) {
        return AssetNatives.themeGetChangingConfigurations(theme);
    }
}
