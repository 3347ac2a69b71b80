package android.content.res;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * The plain values of one {@code resources.arsc}, laid out as in AOSP's {@code ResourceTypes.h}. A damaged table ends in
 * an {@link IndexOutOfBoundsException}.
 */
final class ResourceTable {
    private static final int STRING_POOL = 0x0001;
    private static final int PACKAGE = 0x0200;
    private static final int TYPE = 0x0201;

    private static final int POOL_IS_UTF8 = 0x100;
    private static final int TYPE_IS_SPARSE = 1;
    private static final int TYPE_HAS_SHORT_OFFSETS = 2;
    private static final int ENTRY_IS_BAG = 1;
    private static final int ENTRY_IS_COMPACT = 8;
    private static final int ABSENT = -1;

    /** A resource in one configuration. */
    static final class Value {
        static final int REFERENCE = 0x01;
        static final int STRING = 0x03;
        static final int FIRST_INT = 0x10;
        static final int LAST_INT = 0x1f;

        final int type;
        final int data;
        /** Null unless it is a string. */
        final String text;
        /** Whether its configuration has no qualifier. */
        final boolean isDefault;

        Value(int type, int data, String text, boolean isDefault) {
            this.type = type;
            this.data = data;
            this.text = text;
            this.isDefault = isDefault;
        }
    }

    private final ByteBuffer bytes;

    ResourceTable(byte[] contents) {
        bytes = ByteBuffer.wrap(contents).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Each configuration's value of the resource. */
    List<Value> valuesOf(int id) {
        List<Value> values = new ArrayList<>();
        for (int pkg : children(0, PACKAGE)) {
            for (int type : children(pkg, TYPE)) {
                int entry = firstId(pkg, type) == (id & ~0xffff) ? entryAt(type, id & 0xffff) : ABSENT;
                if (entry != ABSENT && (u16(entry + 2) & ENTRY_IS_BAG) == 0) {
                    int kind = isCompact(entry) ? u8(entry + 3) : u8(entry + u16(entry) + 3);
                    int data = bytes.getInt(isCompact(entry) ? entry + 4 : entry + u16(entry) + 4);
                    String text = kind == Value.STRING ? string(children(0, STRING_POOL).get(0), data) : null;
                    values.add(new Value(kind, data, text, isDefault(type)));
                }
            }
        }
        return values;
    }

    /** Zero if there is no such resource. */
    int idOf(String packageName, String typeName, String name) {
        for (int pkg : children(0, PACKAGE)) {
            if (!text(pkg + 12, 256, false).split("\0", -1)[0].equals(packageName)) {
                continue;
            }
            for (int type : children(pkg, TYPE)) {
                boolean isWanted = string(pkg + bytes.getInt(pkg + 268), u8(type + 8) - 1).equals(typeName);
                for (int slot = 0; isWanted && slot < bytes.getInt(type + 12); slot++) {
                    int index = isSparse(type) ? u16(type + u16(type + 2) + 4 * slot) : slot;
                    int entry = entryInSlot(type, slot);
                    if (entry != ABSENT && string(pkg + bytes.getInt(pkg + 276), keyOf(entry)).equals(name)) {
                        return firstId(pkg, type) | index;
                    }
                }
            }
        }
        return 0;
    }

    /** The offsets of the chunks of one kind that lie directly in {@code parent}. */
    private List<Integer> children(int parent, int kind) {
        List<Integer> found = new ArrayList<>();
        for (int at = parent + u16(parent + 2); at < parent + sizeOf(parent); at += sizeOf(at)) {
            if (u16(at) == kind) {
                found.add(at);
            }
        }
        return found;
    }

    private int sizeOf(int chunk) {
        int size = bytes.getInt(chunk + 4);
        if (size < 8 || size > bytes.limit() - chunk) {
            throw new IndexOutOfBoundsException("the chunk at " + chunk + " has the size " + size);
        }
        return size;
    }

    private int firstId(int pkg, int type) {
        return bytes.getInt(pkg + 8) << 24 | u8(type + 8) << 16;
    }

    private boolean isDefault(int type) {
        int configuration = type + 20;
        for (int at = 4; at < bytes.getInt(configuration); at++) {
            if (u8(configuration + at) != 0) {
                return false;
            }
        }
        return true;
    }

    private boolean isSparse(int type) {
        return (u8(type + 9) & TYPE_IS_SPARSE) != 0;
    }

    private int entryAt(int type, int index) {
        int slots = bytes.getInt(type + 12);
        if (!isSparse(type)) {
            return index < slots ? entryInSlot(type, index) : ABSENT;
        }
        for (int slot = 0; slot < slots; slot++) {
            if (u16(type + u16(type + 2) + 4 * slot) == index) {
                return entryInSlot(type, slot);
            }
        }
        return ABSENT;
    }

    private int entryInSlot(int type, int slot) {
        int slots = type + u16(type + 2);
        int offset;
        if (isSparse(type)) {
            offset = 4 * u16(slots + 4 * slot + 2);
        } else if ((u8(type + 9) & TYPE_HAS_SHORT_OFFSETS) != 0) {
            offset = u16(slots + 2 * slot) == 0xffff ? ABSENT : 4 * u16(slots + 2 * slot);
        } else {
            offset = bytes.getInt(slots + 4 * slot);
        }
        return offset == ABSENT ? ABSENT : type + bytes.getInt(type + 16) + offset;
    }

    private boolean isCompact(int entry) {
        return (u16(entry + 2) & ENTRY_IS_COMPACT) != 0;
    }

    private int keyOf(int entry) {
        return isCompact(entry) ? u16(entry) : bytes.getInt(entry + 4);
    }

    /** A length takes a second unit if the top bit of its first is set. UTF-8 has the length in characters first. */
    private String string(int pool, int index) {
        int at = pool + bytes.getInt(pool + 20) + bytes.getInt(pool + u16(pool + 2) + 4 * index);
        if ((bytes.getInt(pool + 16) & POOL_IS_UTF8) == 0) {
            boolean isLong = u16(at) >= 0x8000;
            return text(at + (isLong ? 4 : 2), 2 * (isLong ? (u16(at) & 0x7fff) << 16 | u16(at + 2) : u16(at)), false);
        }
        at += u8(at) >= 0x80 ? 2 : 1;
        boolean isLong = u8(at) >= 0x80;
        return text(at + (isLong ? 2 : 1), isLong ? (u8(at) & 0x7f) << 8 | u8(at + 1) : u8(at), true);
    }

    private String text(int at, int length, boolean isUtf8) {
        return new String(bytes.array(), at, length, isUtf8 ? StandardCharsets.UTF_8 : StandardCharsets.UTF_16LE);
    }

    private int u8(int at) {
        return bytes.get(at) & 0xff;
    }

    private int u16(int at) {
        return bytes.getChar(at);
    }
}
