package clinit.system.graphics;

import android.graphics.RectF;
import clinit.system.Call;
import clinit.system.Handles;
import clinit.system.Implements;
import java.util.Arrays;

/** {@code Matrix}: nine numbers, row by row. */
@Implements(value = {"android.graphics.Matrix", "android.graphics.Matrix$ExtraNatives"}, ignoring = "getNativeFinalizer")
final class Matrices {
    private static final float[] IDENTITY = {1, 0, 0, 0, 1, 0, 0, 0, 1};

    private Matrices() {}

    /** The null pointer is the identity. */
    static float[] values(long handle) {
        return handle == 0 ? IDENTITY : Handles.<float[]>get(handle);
    }

    private static float[] product(float[] left, float[] right) {
        float[] product = new float[9];
        for (int cell = 0; cell < 9; cell++) {
            int row = cell / 3 * 3;
            int column = cell % 3;
            product[cell] = left[row] * right[column] + left[row + 1] * right[column + 3] + left[row + 2] * right[column + 6];
        }
        return product;
    }

    /** Serves {@code setScale}, {@code preRotate}, {@code postTranslate} and the rest of that family. */
    static Object other(Call call) {
        long handle = ((Number) call.arguments[0]).longValue();
        String order = call.name.replaceFirst("[A-Z].*", "");
        float[] step = step(call.name.substring(order.length()), call);
        setValues(handle, order.equals("pre") ? product(values(handle), step) : order.equals("post") ? product(step, values(handle)) : step);
        return true;
    }

    private static float[] step(String kind, Call call) {
        if (kind.equals("Concat")) {
            return values(((Number) call.arguments[1]).longValue());
        }
        float[] given = new float[4];
        for (int i = 1; i < call.arguments.length && call.arguments[i] instanceof Float; i++) {
            given[i - 1] = (Float) call.arguments[i];
        }
        switch (kind) {
            case "Translate": return new float[] {1, 0, given[0], 0, 1, given[1], 0, 0, 1};
            case "Scale": return about(given[0], 0, 0, given[1], given[2], given[3]);
            case "Skew": return about(1, given[0], given[1], 1, given[2], given[3]);
            case "SinCos": return about(given[1], -given[0], given[0], given[1], given[2], given[3]);
            case "Rotate":
                float sine = snapped(Math.sin(Math.toRadians(given[0])));
                float cosine = snapped(Math.cos(Math.toRadians(given[0])));
                return about(cosine, -sine, sine, cosine, given[1], given[2]);
            default: throw call.notProvided();
        }
    }

    /** So that a right angle is exact, as in Skia. */
    private static float snapped(double value) {
        return Math.abs(value) < 1.0 / 65536 ? 0 : (float) value;
    }

    /** A linear map that leaves the point where it is. */
    private static float[] about(float a, float b, float c, float d, float x, float y) {
        return new float[] {a, b, x - a * x - b * y, c, d, y - c * x - d * y, 0, 0, 1};
    }

    static long create(long source) {
        return Handles.add(values(source).clone());
    }

    static void finalizer(long handle) {
        Handles.free(handle);
    }

    static void reset(long handle) {
        set(handle, 0);
    }

    static void set(long handle, long source) {
        setValues(handle, values(source));
    }

    static void setValues(long handle, float[] values) {
        System.arraycopy(values, 0, values(handle), 0, 9);
    }

    static void getValues(long handle, float[] values) {
        System.arraycopy(values(handle), 0, values, 0, 9);
    }

    static void setConcat(long handle, long left, long right) {
        setValues(handle, product(values(left), values(right)));
    }

    /** {@code fit} is 0 to fill, and otherwise 1, 2 or 3 to keep the proportions at the start, the centre or the end. */
    static boolean setRectToRect(long handle, RectF from, RectF to, int fit) {
        if (from.isEmpty()) {
            reset(handle);
            return false;
        }
        float scaleX = to.width() / from.width();
        float scaleY = to.height() / from.height();
        if (fit != 0) {
            scaleX = scaleY = Math.min(scaleX, scaleY);
        }
        float share = Math.max(0, fit - 1) / 2f;
        float x = to.left - from.left * scaleX + share * (to.width() - from.width() * scaleX);
        float y = to.top - from.top * scaleY + share * (to.height() - from.height() * scaleY);
        setValues(handle, new float[] {scaleX, 0, x, 0, scaleY, y, 0, 0, 1});
        return true;
    }

    static boolean equals(long handle, long other) {
        for (int cell = 0; cell < 9; cell++) {
            if (values(handle)[cell] != values(other)[cell]) {
                return false;
            }
        }
        return true;
    }

    static boolean isIdentity(long handle) {
        return equals(handle, 0);
    }

    static boolean isAffine(long handle) {
        float[] m = values(handle);
        return m[6] == 0 && m[7] == 0 && m[8] == 1;
    }

    static boolean rectStaysRect(long handle) {
        float[] m = values(handle);
        return isAffine(handle) && (m[1] == 0 && m[3] == 0 ? m[0] != 0 && m[4] != 0 : m[0] == 0 && m[4] == 0 && m[1] != 0 && m[3] != 0);
    }

    static boolean invert(long handle, long inverse) {
        float[] m = values(handle);
        float[] adjugate = {
            m[4] * m[8] - m[5] * m[7], m[2] * m[7] - m[1] * m[8], m[1] * m[5] - m[2] * m[4],
            m[5] * m[6] - m[3] * m[8], m[0] * m[8] - m[2] * m[6], m[2] * m[3] - m[0] * m[5],
            m[3] * m[7] - m[4] * m[6], m[1] * m[6] - m[0] * m[7], m[0] * m[4] - m[1] * m[3]
        };
        float determinant = m[0] * adjugate[0] + m[1] * adjugate[3] + m[2] * adjugate[6];
        for (int cell = 0; determinant != 0 && cell < 9; cell++) {
            values(inverse)[cell] = adjugate[cell] / determinant;
        }
        return determinant != 0;
    }

    /** A vector, unlike a point, is not translated. */
    static void mapPoints(long handle, float[] to, int toIndex, float[] from, int fromIndex, int count, boolean arePoints) {
        float[] m = values(handle);
        float[] given = Arrays.copyOfRange(from, fromIndex, fromIndex + 2 * count);
        for (int i = 0; i < given.length; i += 2) {
            float x = given[i];
            float y = given[i + 1];
            float w = m[6] * x + m[7] * y + m[8];
            to[toIndex + i] = (m[0] * x + m[1] * y + (arePoints ? m[2] : 0)) / w;
            to[toIndex + i + 1] = (m[3] * x + m[4] * y + (arePoints ? m[5] : 0)) / w;
        }
    }

    static boolean mapRect(long handle, RectF to, RectF from) {
        float[] corners = {from.left, from.top, from.right, from.top, from.right, from.bottom, from.left, from.bottom};
        mapPoints(handle, corners, 0, corners, 0, 4, true);
        to.set(corners[0], corners[1], corners[0], corners[1]);
        for (int i = 2; i < corners.length; i += 2) {
            to.union(corners[i], corners[i + 1]);
        }
        return rectStaysRect(handle);
    }
}
