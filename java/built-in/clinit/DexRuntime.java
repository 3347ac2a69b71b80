package clinit;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;

/** The runtime's side of {@code DexFile}. A cookie, never zero, stands for the dex files that one open yielded. */
public final class DexRuntime {
    private DexRuntime() {}

    /** Opens a dex or an archive of them. With no {@code output}, the optimised file goes where the level puts it. */
    public static native int open(String source, String output) throws IOException;

    /** Opens a copy of what remains in each buffer, and leaves the buffers as they were. */
    public static int open(ByteBuffer... buffers) throws IOException {
        byte[][] contents = new byte[buffers.length][];
        for (int i = 0; i < buffers.length; i++) {
            contents[i] = new byte[buffers[i].remaining()];
            buffers[i].duplicate().get(contents[i]);
        }
        return openBytes(contents);
    }

    private static native int openBytes(byte[][] contents) throws IOException;

    /** Classes that were defined from the files stay usable. */
    public static native void close(int cookie);

    /** Defines the class in {@code loader}, or returns null if the files lack it. */
    public static native Class<?> define(int cookie, String name, ClassLoader loader) throws ClassNotFoundException;

    public static native String[] classNames(int cookie);

    /** The bytes of the dex files together, uncompressed. */
    public static native long size(int cookie);

    /** Whether opening {@code source} would have to write its optimised file. */
    public static native boolean needsOptimizing(String source) throws IOException;

    /** Whether the command line named {@code path}, so that it is judged by its content and not by its suffix. */
    public static native boolean isInstalled(String path);

    /** Whether {@code path} exists and belongs to another user. */
    public static native boolean isForeign(String path);

    /**
     * For the runtime, whose own search has missed. With no {@code pathList} the message is only the name. {@code failure},
     * if any, is why a class by that name did not link.
     */
    private static ClassNotFoundException missed(String name, Object pathList, Throwable failure) {
        String message = pathList == null ? name : "Didn't find class \"" + name + "\" on path: " + pathList;
        return notFound(name, message, failure == null ? Collections.<Throwable>emptyList() : Collections.singletonList(failure));
    }

    public static ClassNotFoundException notFound(String name, String message, List<Throwable> suppressed) {
        String explanation = explainMissing(name);
        ClassNotFoundException miss = new ClassNotFoundException(explanation == null ? message : explanation);
        for (Throwable each : suppressed) {
            miss.addSuppressed(each);
        }
        return miss;
    }

    /** Why a class that a device has is missing here, or null if {@code name} is not of that kind. */
    public static native String explainMissing(String name);
}
