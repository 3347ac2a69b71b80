package dalvik.system;

/** Warns of a resource that was not closed, if it is enabled. It never is. */
public final class CloseGuard {
    private CloseGuard() {}

    public static CloseGuard get() {
        return new CloseGuard();
    }

    public void open(String closer) {}

    public void close() {}

    public void warnIfOpen() {}
}
