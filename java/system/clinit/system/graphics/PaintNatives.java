package clinit.system.graphics;

import android.graphics.Color;
import android.graphics.Paint;
import android.graphics.Rect;
import clinit.system.Call;
import clinit.system.Handles;
import clinit.system.Implements;
import clinit.system.Members;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** {@code Paint}. There are no fonts, so text has nominal metrics: every character is half as wide as the text is high. */
@Implements("android.graphics.Paint")
final class PaintNatives {
    private static final float ASCENT = -0.93f;
    private static final float DESCENT = 0.24f;
    private static final float ADVANCE = 0.5f;
    /** The flag that each setter stands for. */
    private static final Map<String, Integer> FLAGS = new HashMap<>();

    static {
        FLAGS.put("setAntiAlias", Paint.ANTI_ALIAS_FLAG);
        FLAGS.put("setDither", Paint.DITHER_FLAG);
        FLAGS.put("setFakeBoldText", Paint.FAKE_BOLD_TEXT_FLAG);
        FLAGS.put("setFilterBitmap", Paint.FILTER_BITMAP_FLAG);
        FLAGS.put("setLinearText", Paint.LINEAR_TEXT_FLAG);
        FLAGS.put("setStrikeThruText", Paint.STRIKE_THRU_TEXT_FLAG);
        FLAGS.put("setSubpixelText", Paint.SUBPIXEL_TEXT_FLAG);
        FLAGS.put("setUnderlineText", Paint.UNDERLINE_TEXT_FLAG);
    }

    private PaintNatives() {}

    /** Before API 24, most natives find the handle in their receiver. */
    private static boolean passesHandle(Call call) {
        return call.receiver == null || call.arguments.length > 0 && call.arguments[0] instanceof Long;
    }

    private static long handle(Call call) {
        Object handle = passesHandle(call) ? call.arguments[0] : Members.get(call.receiver, "mNativePaint");
        return ((Number) handle).longValue();
    }

    private static Map<String, Object> properties(long handle) {
        return Handles.<Inert>get(handle).properties;
    }

    static Object other(Call call) {
        if (call.receiver == null && call.arguments.length == 0) {
            return Inert.other(call);
        }
        Integer flag = FLAGS.get(call.name);
        if (flag != null) {
            boolean isSet = call.first(Boolean.class);
            properties(handle(call)).compute("Flags", (name, flags) -> isSet ? (Integer) flags | flag : (Integer) flags & ~flag);
            return null;
        }
        return Inert.answer(call, handle(call), passesHandle(call) ? 1 : 0);
    }

    static long init() {
        long handle = Handles.add(new Inert());
        reset(handle);
        return handle;
    }

    static long initWithPaint(long other) {
        long handle = init();
        set(handle, other);
        return handle;
    }

    static void reset(long handle) {
        Map<String, Object> properties = properties(handle);
        properties.clear();
        properties.put("Color", Color.BLACK);
        properties.put("Flags", 0);
        properties.put("StrokeMiter", 4f);
        properties.put("TextSize", 12f);
    }

    static void set(long handle, long other) {
        Map<String, Object> copy = new HashMap<>(properties(other));
        properties(handle).clear();
        properties(handle).putAll(copy);
    }

    static int getAlpha(Call call) {
        return (Integer) properties(handle(call)).get("Color") >>> 24;
    }

    static void setAlpha(Call call) {
        int alpha = (Integer) call.arguments[call.arguments.length - 1];
        properties(handle(call)).compute("Color", (name, color) -> (Integer) color & 0xffffff | alpha << 24);
    }

    /** From API 29 the framework keeps the colour itself, and passes it as a {@code long}. */
    static void setColor(long handle, long space, long color) {}

    /** The result is an id by which the framework would name the list again. */
    static void setTextLocales() {}

    private static float size(Call call) {
        return (Float) properties(handle(call)).get("TextSize");
    }

    static float ascent(Call call) {
        return ASCENT * size(call);
    }

    static float descent(Call call) {
        return DESCENT * size(call);
    }

    static float getFontMetrics(Paint.FontMetrics metrics, Call call) {
        if (metrics != null) {
            metrics.top = metrics.ascent = ascent(call);
            metrics.bottom = metrics.descent = descent(call);
            metrics.leading = 0;
        }
        return descent(call) - ascent(call);
    }

    static int getFontMetricsInt(Paint.FontMetricsInt metrics, Call call) {
        if (metrics != null) {
            metrics.top = metrics.ascent = Math.round(ascent(call));
            metrics.bottom = metrics.descent = Math.round(descent(call));
            metrics.leading = 0;
        }
        return Math.round(descent(call)) - Math.round(ascent(call));
    }

    /** A string's range is a start and an end, and an array's a start and a count. */
    private static int length(Call call) {
        int text = 0;
        while (!(call.arguments[text] instanceof String || call.arguments[text] instanceof char[])) {
            text++;
        }
        boolean isString = call.arguments[text] instanceof String;
        if (call.arguments.length < text + 3) {
            return ((String) call.arguments[text]).length();
        }
        return (Integer) call.arguments[text + 2] - (isString ? (Integer) call.arguments[text + 1] : 0);
    }

    static float measureText(Call call) {
        return length(call) * ADVANCE * size(call);
    }

    static float getTextAdvances(Call call) {
        float[] advances = call.first(float[].class);
        if (advances != null) {
            int first = (Integer) call.arguments[call.arguments.length - 1];
            Arrays.fill(advances, first, first + length(call), ADVANCE * size(call));
        }
        return measureText(call);
    }

    static float getTextRunAdvances(Call call) {
        return getTextAdvances(call);
    }

    static float getRunAdvance(Call call) {
        int start = call.first(Integer.class);
        return ((Integer) call.arguments[call.arguments.length - 1] - start) * ADVANCE * size(call);
    }

    static void getStringBounds(Rect bounds, Call call) {
        bounds.set(0, Math.round(ascent(call)), Math.round(measureText(call)), Math.round(descent(call)));
    }

    static void getCharArrayBounds(Rect bounds, Call call) {
        getStringBounds(bounds, call);
    }
}
