package clinit;

/** What the device is, as the command line describes it. */
public final class Device {
    private Device() {}

    public static native int api();

    /** The SDK that the app targets, or zero if none is given. */
    public static native int targetSdk();

    /** The host's processor as Android names an ABI: {@code x86_64}, {@code arm64-v8a}. */
    public static native String abi();

    /** The host's processor as ART names an instruction set: {@code x86_64}, {@code arm64}. */
    public static native String instructionSet();

    /** Where a folder such as {@code sdcard} is on the host. It is made, if that is allowed. */
    public static native String folder(String path);

    public static native int pid();

    public static native int uid();

    /** Where a primitive array's elements are. No array ever moves. */
    public static long addressOf(Object array) {
        if (array == null) {
            return 0;
        }
        if (!array.getClass().isArray() || array instanceof Object[]) {
            throw new IllegalArgumentException(array instanceof Object[] ? "not a primitive array" : "not an array");
        }
        return addressOfElements(array);
    }

    private static native long addressOfElements(Object array);

    /** Writes a message as {@code logcat} shows it. The priorities are those of {@code Log}, from 2 to 7. */
    public static int log(int priority, String tag, String message) {
        if (message == null) {
            throw new NullPointerException("println needs a message");
        }
        char letter = priority >= 2 && priority <= 7 ? "VDIWEF".charAt(priority - 2) : '?';
        int written = 0;
        for (String line : message.split("\n")) {
            written += log(letter + "/" + (tag == null ? "" : tag) + ": " + line);
        }
        return written;
    }

    /** Writes a line to the process's standard error, whatever has become of {@code System.err}. */
    public static native int log(String line);
}
