package clinit.system.res;

import android.content.res.ApkAssets;
import android.os.ParcelFileDescriptor;
import android.util.SparseArray;
import android.util.TypedValue;
import clinit.system.Call;
import clinit.system.Handles;
import clinit.system.Implements;
import clinit.system.Members;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** {@code AssetManager} from API 28, where its natives take a handle. A result that is a cookie is -1 for a miss. */
@Implements(
        value = "android.content.res.AssetManager",
        from = 28,
        ignoring = {"verifySystemIdmaps", "setResourceResolutionLoggingEnabled", "setOverlayConstraints", "themeDump"})
final class AssetNatives {
    private AssetNatives() {}

    private static Assets assets(long handle) {
        return Handles.get(handle);
    }

    static long create() {
        return Handles.add(new Assets());
    }

    static void destroy(long assets) {
        Handles.free(assets);
    }

    static void setApkAssets(long assets, ApkAssets[] loaded) {
        List<Apk> apks = new ArrayList<>();
        for (ApkAssets apk : loaded) {
            apks.add(Handles.get(Members.<Long>get(apk, "mNativePtr")));
        }
        assets(assets).setApks(apks);
    }

    static String[] createIdmapsForStaticOverlaysTargetingAndroid() {
        return new String[0];
    }

    static void setConfiguration(long assets, Call call) {
        Qualifiers device = new Qualifiers();
        String[] locales = call.first(String[].class);
        device.setLocale(locales != null && locales.length > 0 ? locales[0] : call.first(String.class));
        List<Integer> numbers = new ArrayList<>();
        for (Object argument : call.arguments) {
            if (argument instanceof Integer) {
                numbers.add((Integer) argument);
            }
        }
        Iterator<Integer> next = numbers.iterator();
        for (Qualifiers.Axis[] packed : Qualifiers.argumentsOfSetConfiguration()) {
            int number = next.next();
            for (Qualifiers.Axis axis : packed) {
                device.set(axis, number);
            }
        }
        assets(assets).setDevice(device);
    }

    static SparseArray<String> getAssignedPackageIdentifiers(long assets) {
        SparseArray<String> packages = new SparseArray<>();
        for (Apk apk : assets(assets).apks()) {
            for (int i = 0; i < apk.table.packages.size(); i++) {
                packages.put(apk.table.packages.keyAt(i), apk.table.packages.valueAt(i));
            }
        }
        return packages;
    }

    static boolean containsAllocatedTable() {
        return false;
    }

    static String[] getLocales(long assets, boolean excludesSystem) {
        return assets(assets).locales(excludesSystem);
    }

    static String[] list(long assets, String folder) throws IOException {
        return assets(assets).list(folder);
    }

    static long openAsset(long assets, String name) throws IOException {
        return openNonAsset(assets, 0, "assets/" + name);
    }

    static long openNonAsset(long assets, int cookie, String name) throws IOException {
        return Handles.add(new OpenAsset(assets(assets).read(cookie, name)));
    }

    static long openXmlAsset(long assets, int cookie, String name) throws IOException {
        return XmlFile.open(assets(assets).read(cookie, name), name);
    }

    static ParcelFileDescriptor openAssetFd(long assets, String name, long[] range) throws IOException {
        return openNonAssetFd(assets, 0, "assets/" + name, range);
    }

    /** A device gives a part of the APK. A copy reads the same. */
    static ParcelFileDescriptor openNonAssetFd(long assets, int cookie, String name, long[] range) throws IOException {
        byte[] content = assets(assets).read(cookie, name);
        range[0] = 0;
        range[1] = content.length;
        File copy = File.createTempFile("asset", null);
        try {
            Files.write(copy.toPath(), content);
            return ParcelFileDescriptor.open(copy, ParcelFileDescriptor.MODE_READ_ONLY);
        } finally {
            copy.delete();
        }
    }

    static void assetDestroy(long asset) {
        Handles.free(asset);
    }

    static int assetReadChar(long asset) {
        return Handles.<OpenAsset>get(asset).read();
    }

    static int assetRead(long asset, byte[] into, int offset, int length) {
        return Handles.<OpenAsset>get(asset).read(into, offset, length);
    }

    static long assetSeek(long asset, long offset, int whence) {
        return Handles.<OpenAsset>get(asset).seek(offset, whence);
    }

    static long assetGetLength(long asset) {
        return Handles.<OpenAsset>get(asset).bytes.length;
    }

    static long assetGetRemainingLength(long asset) {
        return Handles.<OpenAsset>get(asset).remaining();
    }

    static int getResourceValue(long assets, int id, short density, TypedValue out, boolean resolves) {
        return report(assets(assets), assets(assets).value(id, density & 0xffff), out, resolves);
    }

    static int getResourceBagValue(long assets, int id, int key, TypedValue out) {
        Assets.Bag bag = assets(assets).bag(id);
        return report(assets(assets), bag == null ? null : bag.byKey.get(key), out, true);
    }

    private static int report(Assets assets, Value value, TypedValue out, boolean resolves) {
        if (value == null) {
            return -1;
        }
        Value resolved = resolves ? assets.resolve(value) : value;
        resolved.copyTo(out);
        return resolved.cookie;
    }

    static int[] getStyleAttributes(long assets, int style) {
        Assets.Bag bag = assets(assets).bag(style);
        int[] attributes = bag == null ? null : new int[bag.byKey.size()];
        for (int i = 0; attributes != null && i < attributes.length; i++) {
            attributes[i] = bag.byKey.keyAt(i);
        }
        return attributes;
    }

    static int getParentThemeIdentifier(long assets, int style) {
        return assets(assets).parentOf(style);
    }

    /** Null if there is no such array. */
    private static Value[] elements(long assets, int id) {
        Assets.Bag bag = assets(assets).bag(id);
        Value[] elements = bag == null ? null : new Value[bag.values.size()];
        for (int i = 0; elements != null && i < elements.length; i++) {
            elements[i] = assets(assets).resolve(bag.values.get(i));
        }
        return elements;
    }

    static int getResourceArraySize(long assets, int id) {
        Assets.Bag bag = assets(assets).bag(id);
        return bag == null ? -1 : bag.values.size();
    }

    static int getResourceArray(long assets, int id, int[] out) {
        Value[] elements = elements(assets, id);
        for (int i = 0; elements != null && i < elements.length; i++) {
            new TypedArrays(out, null).put(i, elements[i]);
        }
        return elements == null ? -1 : elements.length;
    }

    static String[] getResourceStringArray(long assets, int id) {
        Value[] elements = elements(assets, id);
        String[] strings = elements == null ? null : new String[elements.length];
        for (int i = 0; strings != null && i < strings.length; i++) {
            strings[i] = elements[i].type == TypedValue.TYPE_STRING ? assets(assets).string(elements[i]) : null;
        }
        return strings;
    }

    /** Each element's cookie, and then its index in that APK's strings. */
    static int[] getResourceStringArrayInfo(long assets, int id) {
        Value[] elements = elements(assets, id);
        int[] places = elements == null ? null : new int[2 * elements.length];
        for (int i = 0; places != null && i < elements.length; i++) {
            places[2 * i] = elements[i].cookie;
            places[2 * i + 1] = elements[i].type == TypedValue.TYPE_STRING ? elements[i].data : -1;
        }
        return places;
    }

    static int[] getResourceIntArray(long assets, int id) {
        Value[] elements = elements(assets, id);
        int[] numbers = elements == null ? null : new int[elements.length];
        for (int i = 0; numbers != null && i < numbers.length; i++) {
            boolean isInt = elements[i].type >= TypedValue.TYPE_FIRST_INT && elements[i].type <= TypedValue.TYPE_LAST_INT;
            numbers[i] = isInt ? elements[i].data : 0;
        }
        return numbers;
    }

    static int getResourceIdentifier(long assets, String name, String type, String packageName) {
        return assets(assets).idOf(name, type, packageName);
    }

    static String getResourceName(long assets, int id) {
        String[] parts = assets(assets).nameOf(id);
        return parts == null ? null : parts[0] + ":" + parts[1] + "/" + parts[2];
    }

    static String getResourcePackageName(long assets, int id) {
        return partOfName(assets, id, 0);
    }

    static String getResourceTypeName(long assets, int id) {
        return partOfName(assets, id, 1);
    }

    static String getResourceEntryName(long assets, int id) {
        return partOfName(assets, id, 2);
    }

    private static String partOfName(long assets, int id, int part) {
        String[] parts = assets(assets).nameOf(id);
        return parts == null ? null : parts[part];
    }

    static void applyStyle(long assets, long theme, int styleAttribute, int style, long xml, int[] attributes, long values, long indices) {
        TypedArrays arrays = TypedArrays.forAddresses(attributes.length);
        arrays.style(Handles.get(theme), styleAttribute, style, Handles.get(xml), attributes);
        arrays.copyTo(values, indices);
    }

    static void applyStyleWithArray(
            long assets, long theme, int styleAttribute, int style, long xml, int[] attributes, int[] values, int[] indices) {
        new TypedArrays(values, indices).style(Handles.get(theme), styleAttribute, style, Handles.get(xml), attributes);
    }

    static void resolveAttrs(
            long assets, long theme, int styleAttribute, int style, int[] references, int[] attributes, int[] values, int[] indices) {
        new TypedArrays(values, indices).resolve(Handles.get(theme), styleAttribute, style, references, attributes);
    }

    static void retrieveAttributes(long assets, long xml, int[] attributes, int[] values, int[] indices) {
        new TypedArrays(values, indices).retrieve(assets(assets), Handles.get(xml), attributes);
    }

    static long themeCreate(long assets) {
        return Handles.add(new Theme(assets(assets)));
    }

    static void themeDestroy(long theme) {
        Handles.free(theme);
    }

    /** Every handle is freed in the same way, so no function is needed. */
    static void getThemeFreeFunction() {}

    static void themeApplyStyle(long assets, long theme, int style, boolean force) {
        Handles.<Theme>get(theme).apply(style, force);
    }

    static void themeRebase(long assets, long handle, int[] styles, boolean[] forces, int count) {
        Theme theme = Handles.get(handle);
        theme.assets = assets(assets);
        theme.clear();
        for (int i = 0; i < count; i++) {
            theme.apply(styles[i], forces[i]);
        }
    }

    static void themeCopy(long to, long from) {
        Handles.<Theme>get(to).copy(Handles.get(from));
    }

    static void themeCopy(long toAssets, long to, long fromAssets, long from) {
        themeCopy(to, from);
    }

    static void themeClear(long theme) {
        Handles.<Theme>get(theme).clear();
    }

    static int themeGetAttributeValue(long assets, long handle, int attribute, TypedValue out, boolean resolves) {
        Theme theme = Handles.get(handle);
        return report(theme.assets, theme.get(attribute).isDefined() ? theme.get(attribute) : null, out, resolves);
    }

    static int themeGetChangingConfigurations(long theme) {
        return Handles.<Theme>get(theme).changingAxes();
    }
}
