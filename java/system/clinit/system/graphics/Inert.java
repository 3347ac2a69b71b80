package clinit.system.graphics;

import clinit.system.Call;
import clinit.system.Handles;
import clinit.system.Implements;
import clinit.system.Phone;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;

/**
 * An object of the graphics library that draws nothing. It keeps what its setters are given for its getters, and whatever
 * would have to be computed throws.
 */
@Implements({
    "android.graphics.BaseCanvas", "android.graphics.BitmapShader", "android.graphics.BlendModeColorFilter",
    "android.graphics.BlurMaskFilter", "android.graphics.Canvas", "android.graphics.ColorFilter",
    "android.graphics.ColorMatrixColorFilter", "android.graphics.ColorSpace$Rgb", "android.graphics.ColorSpace$Rgb$Native",
    "android.graphics.ComposeShader", "android.graphics.CornerPathEffect", "android.graphics.DashPathEffect",
    "android.graphics.DrawFilter", "android.graphics.EmbossMaskFilter", "android.graphics.HardwareRenderer",
    "android.graphics.Interpolator", "android.graphics.LightingColorFilter", "android.graphics.LinearGradient",
    "android.graphics.MaskFilter", "android.graphics.PaintFlagsDrawFilter", "android.graphics.PathEffect",
    "android.graphics.PorterDuffColorFilter", "android.graphics.PorterDuffXfermode", "android.graphics.RadialGradient",
    "android.graphics.Region", "android.graphics.RenderEffect", "android.graphics.RenderNode", "android.graphics.RuntimeShader",
    "android.graphics.Shader", "android.graphics.SweepGradient", "android.graphics.Xfermode", "android.graphics.Camera",
    "android.graphics.drawable.AnimatedVectorDrawable", "android.graphics.drawable.VectorDrawable",
    "android.view.GLES20Canvas", "android.view.RenderNode", "android.view.ThreadedRenderer", "android.view.VelocityTracker", "android.view.SurfaceSession",
    "android.view.SurfaceControl", "android.view.Surface", "android.graphics.animation.NativeInterpolatorFactory",
    "com.android.internal.view.animation.NativeInterpolatorFactoryHelper", "android.graphics.Picture", "android.view.DisplayListCanvas",
    "android.view.DisplayEventReceiver", "com.android.internal.util.VirtualRefBasePtr"
})
final class Inert {
    /** The properties that do not start as zero or false. */
    private static final Map<String, Object> DEFAULTS = new HashMap<>();

    static {
        for (String property : new String[] {"Alpha", "RootAlpha", "FillAlpha", "StrokeAlpha", "ScaleX", "ScaleY", "TextScaleX", "TrimPathEnd"}) {
            DEFAULTS.put(property, 1f);
        }
        for (String property : new String[] {"IdentityMatrix", "OverlappingRendering", "ClipToBounds", "AllowForceDark", "Empty"}) {
            DEFAULTS.put(property, true);
        }
        DEFAULTS.put("SaveCount", 1);
    }

    final Map<String, Object> properties = new HashMap<>();

    static Object other(Call call) {
        Object first = call.arguments.length == 0 ? null : call.arguments[0];
        boolean hasHandle = first instanceof Long || Phone.LEVEL < 21 && first instanceof Integer;
        return answer(call, hasHandle ? ((Number) first).longValue() : 0, hasHandle ? 1 : 0);
    }

    /** {@code firstValue} is the position of the first argument after the handle. */
    static Object answer(Call call, long handle, int firstValue) {
        String name = call.name;
        boolean givesHandle = call.result == 'J' || call.result == 'I';
        if (givesHandle && (name.endsWith("Finalizer") || name.endsWith("Func"))) {
            return 0;
        }
        if (givesHandle && startsWithAny(name, "create", "init", "constructor", "postCreate")) {
            return Handles.add(new Inert());
        }
        if (startsWithAny(name, "finalize", "destr", "dispose", "safeUnref", "decStrong")) {
            Handles.free(handle);
            return null;
        }
        Object object = handle == 0 ? null : Handles.get(handle);
        Map<String, Object> properties = object instanceof Inert ? ((Inert) object).properties : new HashMap<>();
        int values = call.arguments.length - firstValue;
        if (name.startsWith("set")) {
            Object value = values == 0 ? null : call.arguments[call.arguments.length - 1];
            properties.put(name.substring(3), value);
            // Where a setter has a result, it says that something has changed, or is the pointer that it was given.
            return call.result == 'Z' ? true : givesHandle ? value : null;
        }
        boolean isGetter = startsWithAny(name, "get", "is", "has");
        if (isGetter && values == 0 && "ZIJF".indexOf(call.result) >= 0) {
            String property = name.substring(name.startsWith("is") ? 2 : 3);
            return properties.getOrDefault(property, DEFAULTS.get(property));
        }
        if (!isGetter && (call.returnsNothing() || startsWithAny(name, "save", "restore", "clip", "offset", "draw"))) {
            return null;
        }
        throw call.notProvided();
    }

    private static boolean startsWithAny(String name, String... prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    /** A vector's properties are read back before its XML is applied, so these give those of a new group or path. */
    static boolean getGroupProperties(float[] properties) {
        final int scaleX = 3;
        properties[scaleX] = properties[scaleX + 1] = 1;
        return true;
    }

    static boolean getFullPathProperties(byte[] bytes) {
        final int strokeAlpha = 8, fillAlpha = 16, trimEnd = 24, miterLimit = 40;
        ByteBuffer properties = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        properties.putFloat(strokeAlpha, 1).putFloat(fillAlpha, 1).putFloat(trimEnd, 1).putFloat(miterLimit, 4);
        return true;
    }

    /** An animator that finds no short cut to a setter uses reflection. */
    @Implements("android.animation.PropertyValuesHolder")
    static final class Animators {
        static Object other(Call call) {
            throw new NoSuchMethodError(call.name);
        }
    }
}
