package clinit.system.graphics;

import clinit.system.Call;
import clinit.system.Implements;
import java.util.Arrays;

/** Sums that the framework leaves to native code. */
final class Arithmetic {
    private Arithmetic() {}

    @Implements("android.graphics.Color")
    static final class Colors {
        /** {@code nativeRGBToHSV}. The hue is in degrees, and the saturation and the value are shares. */
        static void rGBToHSV(int red, int green, int blue, float[] hsv) {
            int most = Math.max(red, Math.max(green, blue));
            float range = most - Math.min(red, Math.min(green, blue));
            float sixths = range == 0 ? 0 : most == red ? (green - blue) / range : most == green ? 2 + (blue - red) / range : 4 + (red - green) / range;
            hsv[0] = (60 * sixths + 360) % 360;
            hsv[1] = most == 0 ? 0 : range / most;
            hsv[2] = most / 255f;
        }

        /** {@code nativeHSVToColor}. */
        static int hSVToColor(int alpha, float[] hsv) {
            float sixths = hsv[0] < 0 || hsv[0] >= 360 ? 0 : hsv[0] / 60;
            int color = alpha;
            // Each channel is the same ramp, begun at another sixth of the circle.
            for (int start : new int[] {5, 3, 1}) {
                float place = (start + sixths) % 6;
                color = color << 8 | Math.round(255 * share(hsv[2]) * (1 - share(hsv[1]) * share(Math.min(place, 4 - place))));
            }
            return color;
        }

        private static float share(float value) {
            return Math.max(0, Math.min(1, value));
        }
    }

    @Implements("android.util.FloatMath")
    static final class Floats {
        /** Each is the function of {@code Math} that has its name. */
        static Object other(Call call) throws ReflectiveOperationException {
            Class<?>[] types = new Class<?>[call.arguments.length];
            Arrays.fill(types, double.class);
            return ((Double) Math.class.getMethod(call.name, types).invoke(null, call.arguments)).floatValue();
        }
    }
}
