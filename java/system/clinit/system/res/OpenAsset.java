package clinit.system.res;

/** An asset that is being read. */
public final class OpenAsset {
    public final byte[] bytes;
    private int position;

    OpenAsset(byte[] bytes) {
        this.bytes = bytes;
    }

    int remaining() {
        return bytes.length - position;
    }

    int read() {
        return remaining() == 0 ? -1 : bytes[position++] & 0xff;
    }

    int read(byte[] into, int offset, int length) {
        int count = Math.min(length, remaining());
        System.arraycopy(bytes, position, into, offset, count);
        position += count;
        return count == 0 && length > 0 ? -1 : count;
    }

    /** {@code whence} is negative for the start, zero for the position and positive for the end. */
    long seek(long offset, int whence) {
        long target = offset + (whence < 0 ? 0 : whence == 0 ? position : bytes.length);
        if (target < 0 || target > bytes.length) {
            return -1;
        }
        position = (int) target;
        return position;
    }
}
