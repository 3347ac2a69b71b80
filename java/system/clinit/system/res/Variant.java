package clinit.system.res;

/** The entries that one type has under one set of qualifiers. An entry is known by its offset in the file. */
final class Variant {
    static final int ABSENT = -1;

    private static final int IS_SPARSE = 1;
    private static final int HAS_SHORT_OFFSETS = 2;
    private static final int ENTRY_IS_BAG = 1;
    private static final int ENTRY_IS_COMPACT = 8;
    private static final int BAG_ITEM_SIZE = 12;

    private final Chunks file;
    private final int chunk;
    private Qualifiers qualifiers;

    Variant(Chunks file, int chunk) {
        this.file = file;
        this.chunk = chunk;
    }

    Qualifiers qualifiers() {
        if (qualifiers == null) {
            qualifiers = new Qualifiers(file, chunk + 20);
        }
        return qualifiers;
    }

    boolean suits(Qualifiers device) {
        String language = Qualifiers.languageAt(file, chunk + 20);
        return (language.isEmpty() || language.equals(device.language())) && qualifiers().suits(device);
    }

    int entry(int index) {
        int flags = file.i32(chunk + 8) >> 8;
        int slots = file.body(chunk);
        int count = file.i32(chunk + 12);
        int offset;
        if ((flags & IS_SPARSE) != 0) {
            offset = sparseOffset(slots, count, index);
        } else if (index >= count) {
            offset = ABSENT;
        } else if ((flags & HAS_SHORT_OFFSETS) != 0) {
            offset = file.u16(slots + 2 * index) == 0xffff ? ABSENT : 4 * file.u16(slots + 2 * index);
        } else {
            offset = file.i32(slots + 4 * index);
        }
        return offset == ABSENT ? ABSENT : chunk + file.i32(chunk + 16) + offset;
    }

    /** Each slot has an index and an offset, and they are sorted by index. */
    private int sparseOffset(int slots, int count, int index) {
        for (int low = 0, high = count - 1; low <= high; ) {
            int middle = (low + high) >>> 1;
            int slot = file.i32(slots + 4 * middle);
            if ((slot & 0xffff) == index) {
                return 4 * (slot >>> 16);
            } else if ((slot & 0xffff) < index) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return ABSENT;
    }

    private int flagsOf(int entry) {
        return file.i32(entry) >>> 16;
    }

    private boolean isCompact(int entry) {
        return (flagsOf(entry) & ENTRY_IS_COMPACT) != 0;
    }

    /** A bag is a style, an array or a plural: values by key. */
    boolean isBag(int entry) {
        return (flagsOf(entry) & ENTRY_IS_BAG) != 0 && !isCompact(entry);
    }

    int nameOf(int entry) {
        return isCompact(entry) ? file.u16(entry) : file.i32(entry + 4);
    }

    Value valueOf(int entry) {
        return isCompact(entry) ? new Value(flagsOf(entry) >> 8, file.i32(entry + 4)) : Value.at(file, entry + file.u16(entry));
    }

    int parentOf(int bag) {
        return file.i32(bag + 8);
    }

    int sizeOf(int bag) {
        return file.i32(bag + 12);
    }

    int keyIn(int bag, int position) {
        return file.i32(item(bag, position));
    }

    Value valueIn(int bag, int position) {
        return Value.at(file, item(bag, position) + 4);
    }

    private int item(int bag, int position) {
        return bag + (file.i32(bag) & 0xffff) + BAG_ITEM_SIZE * position;
    }
}
