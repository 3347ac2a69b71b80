package clinit.system.graphics;

import android.graphics.Bitmap;
import android.graphics.ColorSpace;
import clinit.system.Call;
import clinit.system.Handles;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.Phone;

/** {@code Bitmap}. It has a size and a format but no pixels, so whatever would read them throws. */
@Implements(
        value = "android.graphics.Bitmap",
        ignoring = {"erase", "setPixel", "setPixels", "copyPixelsFromBuffer", "prepareToDraw", "setColorSpace", "copyColorSpace"})
final class Bitmaps {
    private static final int ARGB_8888 = 5;
    private static final int DEFAULT_DENSITY = -1;

    private Bitmaps() {}

    static Bitmap make(int width, int height, int config, boolean isMutable, byte[] ninePatch) {
        Inert bitmap = new Inert();
        bitmap.properties.put("Config", config);
        bitmap.properties.put("Width", width);
        bitmap.properties.put("Height", height);
        bitmap.properties.put("Immutable", !isMutable);
        bitmap.properties.put("Alpha", true);
        bitmap.properties.put("Premultiplied", true);
        bitmap.properties.put("SRGB", true);
        long handle = Handles.add(bitmap);
        if (Phone.LEVEL >= 29) {
            return Members.create(Bitmap.class, handle, width, height, DEFAULT_DENSITY, true, ninePatch);
        }
        return Members.create(Bitmap.class, handle, width, height, DEFAULT_DENSITY, isMutable, true, ninePatch);
    }

    static Bitmap decoded(ImageHeader header, int width, int height, boolean isMutable) {
        return make(Math.max(1, width), Math.max(1, height), ARGB_8888, isMutable, header.ninePatch);
    }

    private static int property(long handle, String name) {
        return (Integer) Handles.<Inert>get(handle).properties.get(name);
    }

    static Object other(Call call) {
        return Inert.other(call);
    }

    static Bitmap create(int offset, int stride, int width, int height, int config, boolean isMutable) {
        return make(width, height, config, isMutable, null);
    }

    static Bitmap copy(long handle, int config, boolean isMutable) {
        return make(property(handle, "Width"), property(handle, "Height"), config, isMutable, null);
    }

    static int config(long handle) {
        return property(handle, "Config");
    }

    /** The numbers of the formats are Skia's: 1 for alpha alone, 3 and 4 for two bytes, 6 for half floats. */
    static int rowBytes(long handle) {
        int config = config(handle);
        return property(handle, "Width") * (config == 1 ? 1 : config < ARGB_8888 ? 2 : config == 6 ? 8 : 4);
    }

    static int getAllocationByteCount(long handle) {
        return rowBytes(handle) * property(handle, "Height");
    }

    static void setHasAlpha(long handle, boolean hasAlpha) {
        Handles.<Inert>get(handle).properties.put("Alpha", hasAlpha);
    }

    static void setImmutable(long handle) {
        Handles.<Inert>get(handle).properties.put("Immutable", true);
    }

    static void recycle() {}

    static ColorSpace computeColorSpace() {
        return ColorSpace.get(ColorSpace.Named.SRGB);
    }

    static void copyPixelsToBuffer(Call call) {
        throw call.notProvided();
    }

    @Implements("android.graphics.NinePatch")
    static final class NinePatches {
        static boolean isNinePatchChunk(byte[] chunk) {
            return chunk != null && chunk.length >= ImageHeader.NINE_PATCH_SIZE;
        }

        static long validateNinePatchChunk() {
            return Handles.add(new Inert());
        }

        static Object other(Call call) {
            return Inert.other(call);
        }
    }
}
