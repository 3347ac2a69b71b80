package clinit.system.graphics;

import android.content.res.AssetManager;
import android.graphics.Typeface;
import android.util.LongSparseArray;
import android.util.LruCache;
import android.util.SparseArray;
import clinit.system.Handles;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.Replaces;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;

/** {@code Typeface}. No font is read, so a typeface is only a weight and a slant. */
@Implements(
        value = "android.graphics.Typeface",
        ignoring = {"setDefault", "registerGenericFamily", "getReleaseFunc", "isVariationInstance", "setSystemFontMap", "unref"})
final class Fonts {
    private static final int REGULAR = 400;
    private static final int BOLD = 700;

    private final int weight;
    private final boolean isItalic;

    private Fonts(int weight, boolean isItalic) {
        this.weight = weight;
        this.isItalic = isItalic;
    }

    private static Typeface typeface(int style) {
        return Members.create(Typeface.class, createFromTypeface(0, style));
    }

    /** Its own reads the system's fonts. This gives the class's static fields what that would. */
    @Replaces
    static void initializeClass() throws ReflectiveOperationException {
        for (Field field : Typeface.class.getDeclaredFields()) {
            Object empty = Modifier.isStatic(field.getModifiers()) ? emptyValueFor(field.getType()) : null;
            if (empty != null) {
                Members.set(Typeface.class, field.getName(), empty);
            }
        }
        Typeface[] styles = {typeface(Typeface.NORMAL), typeface(Typeface.BOLD), typeface(Typeface.ITALIC), typeface(Typeface.BOLD_ITALIC)};
        Members.set(Typeface.class, "sDefaults", styles);
        Members.set(Typeface.class, "DEFAULT", styles[Typeface.NORMAL]);
        Members.set(Typeface.class, "DEFAULT_BOLD", styles[Typeface.BOLD]);
        Members.setIfPresent(Typeface.class, "sDefaultTypeface", styles[Typeface.NORMAL]);
        for (String family : new String[] {"SANS_SERIF", "SERIF", "MONOSPACE"}) {
            Members.set(Typeface.class, family, typeface(Typeface.NORMAL));
        }
    }

    /** For the class's locks and caches, which differ from level to level. */
    private static Object emptyValueFor(Class<?> type) {
        if (type == Object.class || type == SparseArray.class || type == LongSparseArray.class) {
            return Members.create(type);
        }
        if (type.getName().equals("libcore.util.NativeAllocationRegistry")) {
            return Members.create(type, Typeface.class.getClassLoader());
        }
        return type == Map.class ? new HashMap<>() : type == LruCache.class ? new LruCache<>(16) : type == int[].class ? new int[0] : null;
    }

    @Replaces
    static Typeface createFromAsset(AssetManager assets, String path) {
        try {
            assets.open(path).close();
        } catch (IOException missing) {
            throw new RuntimeException("Font asset not found " + path);
        }
        return typeface(Typeface.NORMAL);
    }

    @Replaces
    static Typeface createFromFile(Object file) {
        if (!new File(file.toString()).exists()) {
            throw new RuntimeException("Font asset not found " + file);
        }
        return typeface(Typeface.NORMAL);
    }

    @Replaces
    static Typeface createFromResources() {
        return typeface(Typeface.NORMAL);
    }

    static long create(String family, int style) {
        return createFromTypeface(0, style);
    }

    static long createFromTypeface(long base, int style) {
        return createFromTypefaceWithExactStyle(base, (style & Typeface.BOLD) != 0 ? BOLD : REGULAR, (style & Typeface.ITALIC) != 0);
    }

    static long createFromTypefaceWithExactStyle(long base, int weight, boolean isItalic) {
        return Handles.add(new Fonts(weight, isItalic));
    }

    static long createWeightAlias(long base, int weight) {
        return createFromTypefaceWithExactStyle(base, weight, false);
    }

    static int getStyle(long handle) {
        Fonts font = Handles.get(handle);
        return (font.weight >= 600 ? Typeface.BOLD : 0) | (font.isItalic ? Typeface.ITALIC : 0);
    }

    static int getWeight(long handle) {
        return Handles.<Fonts>get(handle).weight;
    }

    /** The font has no axes of variation. */
    static int[] getSupportedAxes() {
        return new int[0];
    }
}
