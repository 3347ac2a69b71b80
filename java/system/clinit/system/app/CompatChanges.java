package clinit.system.app;

import clinit.system.res.Archives;
import java.util.Arrays;

/** The framework's changes in behaviour that depend on an app's target SDK. */
final class CompatChanges {
    private static final long[] GATED = Archives.gatedChanges();

    private CompatChanges() {}

    /** The ids of those that the app does not get. */
    static long[] disabledFor(int targetSdk) {
        long[] ids = new long[GATED.length / 2];
        int count = 0;
        for (int i = 0; i < GATED.length; i += 2) {
            if (targetSdk < GATED[i + 1]) {
                ids[count++] = GATED[i];
            }
        }
        return Arrays.copyOf(ids, count);
    }
}
