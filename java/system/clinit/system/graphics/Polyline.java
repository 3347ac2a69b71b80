package clinit.system.graphics;

import android.graphics.PointF;
import android.graphics.RectF;
import clinit.system.Call;
import clinit.system.Handles;
import clinit.system.Implements;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * {@code Path}, as the points along its lines and curves. Inflating an interpolator or a motion needs those. A path that
 * has an arc or a whole shape cannot be followed.
 */
@Implements(value = "android.graphics.Path", ignoring = {"getFinalizer", "incReserve", "setFillType", "getFillType"})
final class Polyline {
    private static final int STEPS_IN_CURVE = 24;

    final List<PointF> points = new ArrayList<>();
    private PointF start = new PointF();
    boolean hasShape;

    static Polyline path(long handle) {
        return Handles.get(handle);
    }

    PointF last() {
        return points.isEmpty() ? start : points.get(points.size() - 1);
    }

    void moveTo(PointF point) {
        start = point;
        points.add(point);
    }

    /** A Bézier curve of any degree from the last point. With one point, that is a line. */
    void curveTo(PointF... controls) {
        if (points.isEmpty()) {
            points.add(start);
        }
        List<PointF> all = new ArrayList<>(Arrays.asList(controls));
        all.add(0, last());
        for (int step = 1; step < STEPS_IN_CURVE && controls.length > 1; step++) {
            points.add(pointOn(all, (float) step / STEPS_IN_CURVE));
        }
        points.add(controls[controls.length - 1]);
    }

    /** De Casteljau's construction. */
    private static PointF pointOn(List<PointF> controls, float t) {
        List<PointF> between = new ArrayList<>();
        for (int i = 1; i < controls.size(); i++) {
            PointF from = controls.get(i - 1);
            between.add(new PointF(from.x + t * (controls.get(i).x - from.x), from.y + t * (controls.get(i).y - from.y)));
        }
        return between.size() == 1 ? between.get(0) : pointOn(between, t);
    }

    void close() {
        curveTo(start);
    }

    /** Serves {@code lineTo}, {@code rCubicTo} and the rest of that family, and whatever adds a shape. */
    static Object other(Call call) {
        if (call.name.startsWith("init")) {
            long handle = Handles.add(new Polyline());
            if (call.arguments.length > 0) {
                set(handle, ((Number) call.arguments[0]).longValue());
            }
            return handle;
        }
        Polyline path = path(((Number) call.arguments[0]).longValue());
        if (!call.name.matches("(?i)r?(move|line|quad|cubic)To")) {
            if (!call.returnsNothing()) {
                throw call.notProvided();
            }
            path.hasShape = true;
            return null;
        }
        PointF origin = call.name.startsWith("r") ? path.last() : new PointF();
        PointF[] points = new PointF[call.arguments.length / 2];
        Arrays.setAll(points, i -> new PointF(origin.x + (Float) call.arguments[2 * i + 1], origin.y + (Float) call.arguments[2 * i + 2]));
        if (call.name.endsWith("oveTo")) {
            path.moveTo(points[0]);
        } else {
            path.curveTo(points);
        }
        return null;
    }

    static void finalizer(long handle) {
        Handles.free(handle);
    }

    static void finalize(long handle) {
        Handles.free(handle);
    }

    static void close(long handle) {
        path(handle).close();
    }

    static void reset(long handle) {
        path(handle).points.clear();
        path(handle).start = new PointF();
        path(handle).hasShape = false;
    }

    static void rewind(long handle) {
        reset(handle);
    }

    static void set(long handle, long source) {
        if (handle != source) {
            reset(handle);
            path(handle).points.addAll(path(source).points);
            path(handle).start = path(source).start;
            path(handle).hasShape = path(source).hasShape;
        }
    }

    static boolean isEmpty(long handle) {
        return path(handle).points.isEmpty() && !path(handle).hasShape;
    }

    static void transform(long handle, long matrix, long destination) {
        if (destination != 0) {
            set(destination, handle);
        }
        transform(destination == 0 ? handle : destination, matrix);
    }

    static void transform(long handle, long matrix) {
        path(handle).points.replaceAll(point -> {
            float[] mapped = {point.x, point.y};
            Matrices.mapPoints(matrix, mapped, 0, mapped, 0, 1, true);
            return new PointF(mapped[0], mapped[1]);
        });
    }

    private static List<PointF> pointsAlong(long handle) {
        if (path(handle).hasShape) {
            throw Call.notProvided("following a Path that has an arc or a shape");
        }
        return path(handle).points.isEmpty() ? Collections.singletonList(new PointF()) : path(handle).points;
    }

    static void computeBounds(long handle, RectF bounds) {
        PointF first = pointsAlong(handle).get(0);
        bounds.set(first.x, first.y, first.x, first.y);
        pointsAlong(handle).forEach(point -> bounds.union(point.x, point.y));
    }

    /** For each point: the share of the length up to it, then x and y. */
    static float[] approximate(long handle) {
        List<PointF> points = pointsAlong(handle);
        float[] rows = new float[3 * Math.max(2, points.size())];
        float length = 0;
        for (int row = 0; row < rows.length; row += 3) {
            PointF point = points.get(Math.min(row / 3, points.size() - 1));
            length += row == 0 ? 0 : PointF.length(point.x - rows[row - 2], point.y - rows[row - 1]);
            rows[row] = length;
            rows[row + 1] = point.x;
            rows[row + 2] = point.y;
        }
        for (int row = 3; row < rows.length; row += 3) {
            rows[row] = length == 0 ? 1 : rows[row] / length;
        }
        return rows;
    }
}
