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

    /** Writes a line to the process's standard error, whatever has become of {@code System.err}. */
    public static native int log(String line);
}
