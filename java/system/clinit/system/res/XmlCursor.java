package clinit.system.res;

import android.content.res.XmlResourceParser;
import android.util.SparseArray;
import android.util.TypedValue;
import clinit.system.Handles;
import clinit.system.Implements;
import java.io.FileNotFoundException;
import java.util.Arrays;
import java.util.Objects;

/** A place in an {@link XmlFile}, and the natives of {@code XmlBlock}. A string is given by its index, or -1 for none. */
@Implements("android.content.res.XmlBlock")
final class XmlCursor {
    private static final int NONE = -1;

    private final XmlFile file;
    private final Chunks chunks;
    private final int sourceId;
    /** Zero before the first. */
    private int node;

    private XmlCursor(XmlFile file, int sourceId) {
        this.file = file;
        this.chunks = file.chunks;
        this.sourceId = sourceId;
    }

    private boolean isAt(int kind) {
        return node != 0 && node < chunks.end(0) && chunks.kind(node) == kind;
    }

    private int attributeCount() {
        return isAt(XmlFile.START_TAG) ? chunks.u16(chunks.body(node) + 12) : 0;
    }

    /** An attribute has its namespace at 0, its name at 4, its text at 8 and its value at 12. */
    private int attribute(int index) {
        int tag = chunks.body(node);
        return tag + chunks.u16(tag + 8) + index * chunks.u16(tag + 10);
    }

    private int attributeField(int index, int offset, int missing) {
        return index >= 0 && index < attributeCount() ? chunks.i32(attribute(index) + offset) : missing;
    }

    /** A tag has the positions of its {@code id} at 14, its {@code class} at 16 and its {@code style} at 18. */
    private int specialIndex(int offset) {
        return isAt(XmlFile.START_TAG) ? chunks.u16(chunks.body(node) + offset) - 1 : NONE;
    }

    int styleIndex() {
        return specialIndex(18);
    }

    Value value(int index) {
        if (index < 0 || index >= attributeCount()) {
            return Value.UNDEFINED;
        }
        Value value = Value.at(chunks, attribute(index) + 12);
        value.style = sourceId;
        return value;
    }

    SparseArray<Value> valuesById() {
        SparseArray<Value> values = new SparseArray<>();
        for (int index = attributeCount() - 1; index >= 0; index--) {
            values.put(file.idOfName(chunks.i32(attribute(index) + 4)), value(index));
        }
        return values;
    }

    private static XmlCursor at(long handle) {
        return Handles.get(handle);
    }

    static long create(byte[] bytes, int offset, int length) throws FileNotFoundException {
        return XmlFile.open(Arrays.copyOfRange(bytes, offset, offset + length), null);
    }

    static void destroy(long file) {
        Handles.free(Handles.<XmlFile>get(file).strings.handle);
        Handles.free(file);
    }

    static long getStringBlock(long file) {
        return Handles.<XmlFile>get(file).strings.handle;
    }

    static long createParseState(long file) {
        return createParseState(file, 0);
    }

    static long createParseState(long file, int sourceId) {
        return Handles.add(new XmlCursor(Handles.get(file), sourceId));
    }

    static void destroyParseState(long cursor) {
        Handles.free(cursor);
    }

    static int next(long handle) throws org.xmlpull.v1.XmlPullParserException {
        XmlCursor cursor = at(handle);
        try {
            while (cursor.node < cursor.chunks.end(0)) {
                cursor.node = cursor.node == 0 ? cursor.file.firstNode : cursor.chunks.end(cursor.node);
                if (cursor.isAt(XmlFile.START_TAG)) {
                    return XmlResourceParser.START_TAG;
                } else if (cursor.isAt(XmlFile.END_TAG)) {
                    return XmlResourceParser.END_TAG;
                } else if (cursor.isAt(XmlFile.TEXT)) {
                    return XmlResourceParser.TEXT;
                }
            }
        } catch (IndexOutOfBoundsException damage) {
            throw new org.xmlpull.v1.XmlPullParserException("Corrupt XML binary file");
        }
        return XmlResourceParser.END_DOCUMENT;
    }

    static int getNamespace(long handle) {
        return tagField(at(handle), 0);
    }

    static int getName(long handle) {
        return tagField(at(handle), 4);
    }

    private static int tagField(XmlCursor cursor, int offset) {
        boolean isTag = cursor != null && (cursor.isAt(XmlFile.START_TAG) || cursor.isAt(XmlFile.END_TAG));
        return isTag ? cursor.chunks.i32(cursor.chunks.body(cursor.node) + offset) : NONE;
    }

    static int getText(long handle) {
        XmlCursor cursor = at(handle);
        return cursor != null && cursor.isAt(XmlFile.TEXT) ? cursor.chunks.i32(cursor.chunks.body(cursor.node)) : NONE;
    }

    static int getLineNumber(long handle) {
        XmlCursor cursor = at(handle);
        return cursor == null || cursor.node == 0 || cursor.node >= cursor.chunks.end(0) ? 0 : cursor.chunks.i32(cursor.node + 8);
    }

    static int getSourceResId(long handle) {
        return handle == 0 ? 0 : at(handle).sourceId;
    }

    static int getAttributeCount(long handle) {
        return at(handle).attributeCount();
    }

    /** The framework takes -1 for no namespace, and any other negative number for no such attribute. */
    static int getAttributeNamespace(long handle, int index) {
        return at(handle).attributeField(index, 0, -2);
    }

    static int getAttributeName(long handle, int index) {
        return at(handle).attributeField(index, 4, NONE);
    }

    static int getAttributeResource(long handle, int index) {
        return at(handle).file.idOfName(getAttributeName(handle, index));
    }

    static int getAttributeStringValue(long handle, int index) {
        return at(handle).attributeField(index, 8, NONE);
    }

    static int getAttributeDataType(long handle, int index) {
        return at(handle).value(index).type;
    }

    static int getAttributeData(long handle, int index) {
        return at(handle).value(index).data;
    }

    static int getAttributeIndex(long handle, String namespace, String name) {
        StringPool strings = at(handle).file.strings;
        for (int index = 0; index < getAttributeCount(handle); index++) {
            if (name.equals(strings.get(getAttributeName(handle, index)))
                    && Objects.equals(namespace, strings.get(getAttributeNamespace(handle, index)))) {
                return index;
            }
        }
        return NONE;
    }

    static int getIdAttribute(long handle) {
        return getAttributeStringValue(handle, at(handle).specialIndex(14));
    }

    static int getClassAttribute(long handle) {
        return getAttributeStringValue(handle, at(handle).specialIndex(16));
    }

    static int getStyleAttribute(long handle) {
        Value style = at(handle).value(at(handle).styleIndex());
        return style.isReference() || style.type == TypedValue.TYPE_ATTRIBUTE ? style.data : 0;
    }
}
