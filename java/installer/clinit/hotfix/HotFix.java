package clinit.hotfix;

import android.app.Application;
import android.content.Context;
import android.util.Log;
import java.io.File;

/**
 * Installs the bundles that {@code clinit patch} makes. No method throws: whatever goes wrong, the app runs as it was
 * installed, and the result says why.
 *
 * <p>A key is the Base64 of an RSA public key in X.509 form.
 */
public final class HotFix {
    private static final String TAG = "clinit.hotfix";

    /** Null until this process has called {@link #apply}. */
    private static Result applied;
    /** Null unless this process runs a patch. */
    private static volatile Start start;

    private HotFix() {}

    /** Applies the staged patch, if there is one. Call it in {@code attachBaseContext}, right after the superclass's. */
    public static synchronized Result apply(Application app, Context base, String publicKey) {
        if (applied == null) {
            Changes changes = new Changes();
            try {
                applied = install(base, publicKey, changes);
            } catch (Throwable failure) {
                changes.undo();
                applied = failed("not applied", failure);
            }
        }
        return applied;
    }

    /** Checks a downloaded bundle, and keeps a copy for the next start. It reads whole files: keep it off the main thread. */
    public static Result stage(Context context, File bundle, String publicKey) {
        try {
            return new Result(true, new Store(context).stage(bundle, publicKey) + " is staged for the next start");
        } catch (Throwable failure) {
            return failed("not staged", failure);
        }
    }

    /** Says that this start went well. Each of the app's processes should call it. */
    public static void markHealthy(Context context) {
        try {
            if (start != null) {
                new Store(context).markHealthy(start);
            }
        } catch (Throwable failure) {
            failed("not marked as healthy", failure);
        }
    }

    private static Result install(Context base, String publicKey, Changes changes) throws Exception {
        Start begun = new Store(base).begin(publicKey);
        if (begun == null) {
            return new Result(false, "no patch is staged");
        }
        new Installation(base, begun.patch, changes).run();
        start = begun;
        return new Result(true, begun.patch.bundle + " is applied");
    }

    private static Result failed(String outcome, Throwable failure) {
        String reason = failure instanceof Rejection ? failure.getMessage() : failure.toString();
        Log.w(TAG, outcome + ": " + reason);
        return new Result(false, reason);
    }

    /** What came of a call. */
    public static final class Result {
        private final boolean succeeded;
        private final String reason;

        Result(boolean succeeded, String reason) {
            this.succeeded = succeeded;
            this.reason = reason;
        }

        public boolean succeeded() {
            return succeeded;
        }

        /** A sentence for a log. It is never null. */
        public String reason() {
            return reason;
        }

        @Override
        public String toString() {
            return reason;
        }
    }
}
