package clinit.system.res;

import android.util.TypedValue;

/** A resource's or an attribute's value, with where it came from. Whoever makes one fills it in, and nobody else changes it. */
final class Value {
    /** The cookie of a value whose string is in the XML file that is being read. */
    static final int NO_APK = -1;
    static final Value UNDEFINED = new Value(TypedValue.TYPE_NULL, 0);

    private static final int DYNAMIC_REFERENCE = 0x07;
    private static final int DYNAMIC_ATTRIBUTE = 0x08;

    final int type;
    final int data;
    /** One more than its APK's position. */
    int cookie = NO_APK;
    /** The last reference that was followed to it. */
    int id;
    /** The style that set it. */
    int style;
    int changingAxes;
    int density;

    Value(int type, int data) {
        this.type = type == DYNAMIC_REFERENCE ? TypedValue.TYPE_REFERENCE : type == DYNAMIC_ATTRIBUTE ? TypedValue.TYPE_ATTRIBUTE : type;
        this.data = data;
    }

    /** Reads a {@code Res_value}. */
    static Value at(Chunks file, int at) {
        return new Value(file.i32(at) >>> 24, file.i32(at + 4));
    }

    /** {@code @empty} counts as defined, so that it overrides a style. */
    boolean isDefined() {
        return type != TypedValue.TYPE_NULL || data == TypedValue.DATA_NULL_EMPTY;
    }

    boolean isReference() {
        return type == TypedValue.TYPE_REFERENCE;
    }

    void copyTo(TypedValue out) {
        out.type = type;
        out.data = data;
        out.assetCookie = cookie;
        out.string = null;
        out.resourceId = id;
        out.changingConfigurations = changingAxes;
        out.density = density;
    }
}
