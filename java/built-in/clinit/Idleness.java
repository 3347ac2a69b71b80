package clinit;

/**
 * Tells when an app that has started has nothing left to do. Where a device would wait for the user, the app is done. Only
 * early timers are waited for, since many an app has one that repeats.
 */
public final class Idleness {
    /** How often a main thread that waits should ask. */
    public static final long CHECK_MILLIS = 10;
    private static final long HORIZON_MILLIS = 2000;

    /** By the clock of {@code SystemClock.uptimeMillis}. */
    public final long horizon = now() + HORIZON_MILLIS;

    private static long now() {
        return System.nanoTime() / 1_000_000;
    }

    public boolean waitsFor(long due) {
        return due <= horizon;
    }

    /** Whether every other thread, daemons aside, waits to be woken and has no timeout due before the horizon. */
    public boolean othersAreIdle() {
        return othersAreIdle(horizon - now());
    }

    public void endProcess() {
        announce();
        System.exit(0);
    }

    private static native boolean othersAreIdle(long millis);

    private static native void announce();
}
