package clinit.system.res;

import java.nio.charset.Charset;

/**
 * A file of resources, which is a tree of little-endian chunks (AOSP's {@code ResourceTypes.h}). Reading past its end
 * throws {@link IndexOutOfBoundsException}.
 */
final class Chunks {
    /** The framework's table, which stays outside the heap. */
    static final Chunks SYSTEM_TABLE = new Chunks(null);

    private final byte[] bytes;

    Chunks(byte[] bytes) {
        this.bytes = bytes;
    }

    int u8(int at) {
        return bytes == null ? Archives.systemTableInt(at & ~3) >> 8 * (at & 3) & 0xff : bytes[at] & 0xff;
    }

    int u16(int at) {
        return u8(at) | u8(at + 1) << 8;
    }

    int i32(int at) {
        if (bytes == null) {
            return Archives.systemTableInt(at);
        }
        return bytes[at] & 0xff | (bytes[at + 1] & 0xff) << 8 | (bytes[at + 2] & 0xff) << 16 | bytes[at + 3] << 24;
    }

    String text(int at, int length, Charset charset) {
        return bytes == null ? new String(Archives.systemTableBytes(at, length), charset) : new String(bytes, at, length, charset);
    }

    int kind(int chunk) {
        return i32(chunk) & 0xffff;
    }

    /** Where the chunk's content starts. If it has children, that is the first. */
    int body(int chunk) {
        return chunk + (i32(chunk) >>> 16);
    }

    /** Where the chunk ends, and so where its next sibling starts. */
    int end(int chunk) {
        int size = i32(chunk + 4);
        if (size < 8 || chunk + size < 0) {
            throw new IndexOutOfBoundsException("the chunk at " + chunk + " has the size " + size);
        }
        return chunk + size;
    }
}
