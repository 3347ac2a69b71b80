package clinit.system.res;

import android.util.SparseArray;
import android.util.TypedValue;

/** The values that some styles have given to attributes. */
final class Theme {
    Assets assets;
    private SparseArray<Value> values = new SparseArray<>();

    Theme(Assets assets) {
        this.assets = assets;
    }

    /** Unless forced, the style gives only what is not defined yet. */
    void apply(int style, boolean force) {
        Assets.Bag bag = assets.bag(style);
        if (bag != null && values.size() == 0) {
            values = bag.byKey.clone();
            return;
        }
        for (int i = 0; bag != null && i < bag.byKey.size(); i++) {
            if (force || !values.get(bag.byKey.keyAt(i), Value.UNDEFINED).isDefined()) {
                values.put(bag.byKey.keyAt(i), bag.byKey.valueAt(i));
            }
        }
    }

    void copy(Theme other) {
        values = other.values.clone();
    }

    void clear() {
        values = new SparseArray<>();
    }

    /** Follows {@code ?attr} to a value that is not another attribute. */
    Value get(int attribute) {
        for (int depth = 0; depth < Assets.MAX_DEPTH; depth++) {
            Value value = values.get(attribute, Value.UNDEFINED);
            if (value.type != TypedValue.TYPE_ATTRIBUTE) {
                return value;
            }
            attribute = value.data;
        }
        return Value.UNDEFINED;
    }

    /** A {@code ?attr} that the theme lacks stays as it is, so that the framework can name it in its error. */
    Value resolve(Value value) {
        Value found = value.type == TypedValue.TYPE_ATTRIBUTE ? get(value.data) : value;
        return assets.resolve(found.isDefined() ? found : value);
    }

    int changingAxes() {
        int axes = 0;
        for (int i = 0; i < values.size(); i++) {
            axes |= values.valueAt(i).changingAxes;
        }
        return axes;
    }
}
