package clinit.system.os;

/** System calls. Those that can fail give a negative {@code errno}. */
public final class Kernel {
    private Kernel() {}

    static native long open(String path, int flags, int mode);

    static native long close(int descriptor);

    static native long dup(int descriptor);

    static native long read(int descriptor, byte[] bytes, int offset, int length);

    static native long write(int descriptor, byte[] bytes, int offset, int length);

    static native long seek(int descriptor, long offset, int whence);

    static native long sync(int descriptor);

    static native long truncate(int descriptor, long length);

    /** Fills {@code fields} in the order of {@code StructStat}'s constructor. */
    static native long stat(String path, boolean followsLinks, long[] fields);

    static native long fstat(int descriptor, long[] fields);

    /** Fills {@code fields} in the order of {@code StructStatVfs}'s constructor. */
    static native long statvfs(String path, long[] fields);

    static native long access(String path, int mode);

    static native long mkdir(String path, int mode);

    static native long chmod(String path, int mode);

    static native long fchmod(int descriptor, int mode);

    static native long rename(String from, String to);

    static native long symlink(String target, String link);

    static native long remove(String path);

    static native int threadId();

    public static native long threadCpuNanos();

    /** {@code strerror}. */
    static native String describe(int errno);

    /** Names and values in turn, with a space after each. */
    static native String constants();

    /** Copies between a primitive array and memory. The offset and the length are in bytes. */
    public static native void copy(Object array, int offset, long address, int length, boolean isToMemory);
}
