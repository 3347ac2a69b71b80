package android.os;

import clinit.Api;

/** System tracing as it is while nothing records. AndroidX marks each step of an app's start-up with it. */
@Api(from = 18)
public final class Trace {
    private Trace() {}

    @Api(from = 29)
    public static boolean isEnabled() {
        return false;
    }

    public static void beginSection(String sectionName) {}

    public static void endSection() {}
}
