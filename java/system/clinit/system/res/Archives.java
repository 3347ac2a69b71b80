package clinit.system.res;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Open archives, by number. */
public final class Archives {
    /** The framework's jar, which is also its APK of resources. */
    static final int FRAMEWORK = 0;

    private Archives() {}

    /** Null if the framework has no such file. */
    public static byte[] readOfFramework(String name) {
        try {
            return read(FRAMEWORK, name);
        } catch (IOException damage) {
            throw new UncheckedIOException(damage);
        }
    }

    public static native int open(String path) throws IOException;

    public static native String[] names(int archive, String prefix) throws IOException;

    /** Null if the archive has no such file. */
    public static native byte[] read(int archive, String name) throws IOException;

    /** For each of the framework's changes in behaviour: its id, and the lowest target SDK that gets it. */
    public static native long[] gatedChanges();

    static native int systemTableInt(int offset);

    static native byte[] systemTableBytes(int offset, int length);
}
