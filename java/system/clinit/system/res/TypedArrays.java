package clinit.system.res;

import android.util.SparseArray;
import android.util.TypedValue;
import clinit.system.Phone;
import clinit.system.os.Kernel;

/** Fills the arrays behind a {@code TypedArray}. An attribute comes from the XML, its style, the default style or the theme. */
final class TypedArrays {
    /** Type, data, cookie, id, changing axes and density; from API 29 also the source. */
    static final int FIELDS = Phone.LEVEL >= 29 ? 7 : 6;

    private final int[] values;
    /** A count, and then the positions of the attributes that have a value. It may be null. */
    private final int[] indices;

    TypedArrays(int[] values, int[] indices) {
        this.values = values;
        this.indices = indices;
        if (indices != null) {
            indices[0] = 0;
        }
    }

    /** {@code xml} may be null. */
    void style(Theme theme, int defaultStyleAttribute, int defaultStyle, XmlCursor xml, int[] attributes) {
        Value ownStyle = xml == null ? Value.UNDEFINED : theme.resolve(xml.value(xml.styleIndex()));
        Assets.Bag own = ownStyle.isReference() ? theme.assets.bag(ownStyle.data) : null;
        Assets.Bag fallback = defaultBag(theme, defaultStyleAttribute, defaultStyle);
        SparseArray<Value> given = xml == null ? new SparseArray<>(0) : xml.valuesById();
        for (int i = 0; i < attributes.length; i++) {
            Value value = orFrom(orFrom(given.get(attributes[i], Value.UNDEFINED), own, attributes[i]), fallback, attributes[i]);
            put(i, theme.resolve(value.isDefined() ? value : theme.get(attributes[i])));
        }
    }

    /** For a drawable that was read without a theme: {@code references} has the {@code ?attr} of each attribute, or zero. */
    void resolve(Theme theme, int defaultStyleAttribute, int defaultStyle, int[] references, int[] attributes) {
        Assets.Bag fallback = defaultBag(theme, defaultStyleAttribute, defaultStyle);
        for (int i = 0; i < attributes.length; i++) {
            boolean isGiven = references != null && i < references.length && references[i] != 0;
            Value value = isGiven ? new Value(TypedValue.TYPE_ATTRIBUTE, references[i]) : orFrom(Value.UNDEFINED, fallback, attributes[i]);
            put(i, theme.resolve(value.isDefined() ? value : theme.get(attributes[i])));
        }
    }

    void retrieve(Assets assets, XmlCursor xml, int[] attributes) {
        SparseArray<Value> given = xml.valuesById();
        for (int i = 0; i < attributes.length; i++) {
            put(i, assets.resolve(given.get(attributes[i], Value.UNDEFINED)));
        }
    }

    private static Assets.Bag defaultBag(Theme theme, int attribute, int style) {
        Value named = theme.get(attribute);
        return theme.assets.bag(named.isReference() ? named.data : style);
    }

    private static Value orFrom(Value value, Assets.Bag bag, int attribute) {
        return value.isDefined() || bag == null ? value : bag.byKey.get(attribute, value);
    }

    void put(int position, Value value) {
        // A reference to nothing is how `@null` is written.
        Value shown = value.isReference() && value.data == 0 ? Value.UNDEFINED : value;
        int at = position * FIELDS;
        values[at] = shown.type;
        values[at + 1] = shown.data;
        values[at + 2] = shown.cookie;
        values[at + 3] = shown.id;
        values[at + 4] = shown.changingAxes;
        values[at + 5] = shown.density;
        if (FIELDS > 6) {
            values[at + 6] = shown.style;
        }
        if (indices != null && shown.isDefined()) {
            indices[++indices[0]] = position;
        }
    }

    /** From API 26 the framework passes its arrays by their addresses. */
    static TypedArrays forAddresses(int attributes) {
        return new TypedArrays(new int[attributes * FIELDS], new int[attributes + 1]);
    }

    void copyTo(long valuesAddress, long indicesAddress) {
        Kernel.copy(values, 0, valuesAddress, 4 * values.length, true);
        Kernel.copy(indices, 0, indicesAddress, 4 * indices.length, true);
    }
}
