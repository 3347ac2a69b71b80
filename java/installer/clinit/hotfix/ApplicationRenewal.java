package clinit.hotfix;

import android.app.Application;
import android.app.Instrumentation;
import android.content.Context;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;

/**
 * Makes the {@code Application} again, from the new loader. The first one's class belongs to the old loader, and so would
 * every class that its code uses.
 *
 * <p>This stands in for the process's instrumentation until Android is about to call {@code onCreate}. It holds the
 * providers back, so that they start in their usual place: after the new object is attached, and before its {@code onCreate}.
 */
final class ApplicationRenewal extends Instrumentation {
    private final Context context;
    private final Object thread;
    private final Object loadedApk;
    private final Instrumentation original;
    /** Null if the process has none. */
    private final Object providers;

    private final Method installProviders;

    private ApplicationRenewal(Context context, Object thread, Object providers) {
        this.context = context;
        this.thread = thread;
        this.providers = providers;
        loadedApk = Members.get(context, "mPackageInfo");
        original = (Instrumentation) Members.get(thread, "mInstrumentation");
        installProviders = Members.method(thread, "installContentProviders", Context.class, List.class);
    }

    /** {@code context} is the application's {@code ContextImpl}. */
    static void schedule(Context context, Changes changes) {
        Object thread = Members.get(context, "mMainThread");
        Object binding = Members.get(thread, "mBoundApplication");
        ApplicationRenewal renewal = new ApplicationRenewal(context, thread, Members.get(binding, "providers"));
        changes.set(binding, "providers", null);
        changes.set(thread, "mInstrumentation", renewal);
    }

    @Override
    public void onCreate(android.os.Bundle arguments) {
        original.onCreate(arguments);
    }

    @Override
    @SuppressWarnings("unchecked")
    public void callApplicationOnCreate(Application first) {
        Members.set(thread, "mInstrumentation", original);
        Members.set(loadedApk, "mApplication", null);
        Application second = instantiate(first.getClass().getName());
        Members.set(context, "mOuterContext", second);
        Members.set(loadedApk, "mApplication", second);
        Members.set(thread, "mInitialApplication", second);
        Collections.replaceAll((List<Application>) Members.get(thread, "mAllApplications"), first, second);
        if (providers != null) {
            Members.set(Members.get(thread, "mBoundApplication"), "providers", providers);
            Members.call(installProviders, thread, second, providers);
        }
        // The new object may have put an instrumentation of its own in place.
        ((Instrumentation) Members.get(thread, "mInstrumentation")).callApplicationOnCreate(second);
    }

    private Application instantiate(String className) {
        try {
            return original.newApplication(context.getClassLoader(), className, context);
        } catch (Exception failure) {
            throw new RuntimeException("Unable to instantiate application " + className + ": " + failure, failure);
        }
    }
}
