package clinit;

/** The memory outside the heap that objects have declared through {@code VMRuntime}. */
public final class NativeMemory {
    private static long bytesSinceCollection;

    private NativeMemory() {}

    /** Collects once native memory has grown by half the heap's limit, since finalizers may free it. */
    public static void add(long bytes) {
        synchronized (NativeMemory.class) {
            bytesSinceCollection = Math.max(0, bytesSinceCollection + bytes);
            if (bytesSinceCollection <= Runtime.getRuntime().maxMemory() / 2) {
                return;
            }
            bytesSinceCollection = 0;
        }
        System.gc();
    }
}
