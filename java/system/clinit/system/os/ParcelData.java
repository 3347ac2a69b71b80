package clinit.system.os;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** A parcel's bytes, laid out as by {@code libbinder}: little-endian, and each value padded to four bytes. */
final class ParcelData {
    /** The size of a {@code flat_binder_object} and the stability mark after it. */
    private static final int OBJECT_SIZE = 28;

    byte[] bytes = new byte[0];
    int size;
    int position;
    /** The binders and file descriptors, by their positions. */
    final TreeMap<Integer, Object> objects = new TreeMap<>();

    void reserve(int capacity) {
        if (capacity > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(capacity, 2 * bytes.length));
        }
    }

    void resize(int newSize) {
        reserve(newSize);
        size = newSize;
        position = Math.min(position, size);
        objects.tailMap(size).clear();
    }

    /** Makes room at the position, zeroes it and moves past it. Returns where it starts. */
    private int claim(int length) {
        int start = position;
        position += padded(length);
        reserve(position);
        Arrays.fill(bytes, start, position, (byte) 0);
        size = Math.max(size, position);
        return start;
    }

    private static int padded(int length) {
        return (length + 3) & ~3;
    }

    void writeInt(int value) {
        int start = claim(4);
        for (int i = 0; i < 4; i++) {
            bytes[start + i] = (byte) (value >> 8 * i);
        }
    }

    void writeLong(long value) {
        writeInt((int) value);
        writeInt((int) (value >> 32));
    }

    /** {@code terminator} is the number of zero bytes after the content. */
    void writeBytes(byte[] content, int offset, int length, int terminator) {
        int start = claim(length + terminator);
        System.arraycopy(content, offset, bytes, start, length);
    }

    void writeObject(Object object) {
        int start = claim(OBJECT_SIZE);
        if (object != null) {
            objects.put(start, object);
        }
    }

    /** Reading past the end gives zero. */
    int readInt() {
        if (size - position < 4) {
            return 0;
        }
        int value = 0;
        for (int i = 0; i < 4; i++) {
            value |= (bytes[position++] & 0xff) << 8 * i;
        }
        return value;
    }

    long readLong() {
        return size - position < 8 ? 0 : readInt() & 0xffffffffL | (long) readInt() << 32;
    }

    /** Null if the length is negative, or more than is left. */
    byte[] readBytes(int length, int terminator) {
        if (length < 0 || length > size - position - terminator) {
            return null;
        }
        int start = position;
        position = Math.min(size, position + padded(length + terminator));
        return Arrays.copyOfRange(bytes, start, start + length);
    }

    Object readObject() {
        Object object = objects.get(position);
        position = Math.min(size, position + OBJECT_SIZE);
        return object;
    }

    void append(ParcelData other, int offset, int length) {
        if (offset < 0 || length < 0 || length > other.size - offset) {
            throw new IllegalArgumentException();
        }
        int shift = position - offset;
        Map<Integer, Object> moved = new TreeMap<>(other.objects.subMap(offset, offset + length));
        writeBytes(other.bytes, offset, length, 0);
        moved.forEach((place, object) -> objects.put(place + shift, object));
    }

    boolean has(Class<?> kind, int offset, int length) {
        for (Object object : objects.subMap(offset, offset + length).values()) {
            if (kind.isInstance(object)) {
                return true;
            }
        }
        return false;
    }
}
