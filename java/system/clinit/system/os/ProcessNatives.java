package clinit.system.os;

import android.os.Process;
import android.util.Log;
import clinit.Device;
import clinit.system.Call;
import clinit.system.Handles;
import clinit.system.Implements;
import clinit.system.Phone;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The process, its clocks and its logs. */
final class ProcessNatives {
    private ProcessNatives() {}

    @Implements(value = "android.os.Process", ignoring = {"setArgV0", "setThreadGroup", "setCanSelfBackground"})
    static final class OfProcess {
        /** By thread id. The host's scheduler is not told. */
        private static final Map<Integer, Integer> PRIORITIES = new ConcurrentHashMap<>();

        static void setThreadPriority(int priority) {
            setThreadPriority(Kernel.threadId(), priority);
        }

        static void setThreadPriority(int thread, int priority) {
            PRIORITIES.put(thread, priority);
        }

        static int getThreadPriority(int thread) {
            return PRIORITIES.getOrDefault(thread, Process.THREAD_PRIORITY_DEFAULT);
        }

        static long getElapsedCpuTime() {
            return Kernel.threadCpuNanos() / 1_000_000;
        }

        /** An app can only end itself. */
        static void sendSignal(int process, int signal) {
            if (process == Device.pid() && signal == Process.SIGNAL_KILL) {
                Runtime.getRuntime().halt(128 + signal);
            }
        }
    }

    @Implements("android.os.SystemClock")
    static final class Clocks {
        static long uptimeMillis() {
            return System.nanoTime() / 1_000_000;
        }

        static long uptimeNanos() {
            return System.nanoTime();
        }

        static long elapsedRealtime() {
            return uptimeMillis();
        }

        static long elapsedRealtimeNanos() {
            return System.nanoTime();
        }

        static long currentThreadTimeMillis() {
            return Kernel.threadCpuNanos() / 1_000_000;
        }

        static long currentThreadTimeMicro() {
            return Kernel.threadCpuNanos() / 1000;
        }

        static long currentTimeMicro() {
            return System.currentTimeMillis() * 1000;
        }
    }

    @Implements("android.util.Log")
    static final class Logging {
        /** The tags under which the framework only says that a file of a device's system image is missing. */
        private static final List<String> ABOUT_SYSTEM_IMAGE = Arrays.asList(
                "FeatureFlagsImplExport", "PackageBackwardCompatibility", "SamplingProfilerIntegration",
                "SQLiteCompatibilityWalFlags", "SystemConfig");

        static int println(int buffer, int priority, String tag, String message) {
            return ABOUT_SYSTEM_IMAGE.contains(tag) ? 0 : Device.log(priority, tag, message);
        }

        static boolean isLoggable(String tag, int priority) {
            return priority >= Log.INFO;
        }

        static int logger_entry_max_payload() {
            return 4068;
        }
    }

    /** Nothing reads the event log, the system's trace or its statistics. */
    @Implements(
            value = {"android.util.EventLog", "android.os.Trace", "android.util.StatsLog"},
            ignoring = {
                "writeEvent", "writeImpl", "asyncTraceBegin", "asyncTraceEnd", "asyncTraceForTrackBegin", "asyncTraceForTrackEnd",
                "getEnabledTags", "instant", "instantForTrack", "isTagEnabled", "registerWithPerfetto", "setAppTracingAllowed",
                "setTracingEnabled", "traceBegin", "traceCounter", "traceEnd"
            })
    static final class Tracing {}

    @Implements({"android.os.PerfettoTrace", "android.os.PerfettoTrace$Category", "android.os.PerfettoTrackEventExtra"})
    static final class Perfetto {
        /** No category is enabled, so the handles that it makes are never used. */
        static Object other(Call call) {
            return call.name.equals("init") ? Handles.add(call.owner) : null;
        }
    }

    /** Every thread is the app's own, so every caller is the app. */
    @Implements(
            value = "android.os.Binder",
            ignoring = {
                "init", "destroy", "destroyBinder", "getNativeFinalizer", "clearCallingIdentity",
                "restoreCallingIdentity", "clearCallingWorkSource", "restoreCallingWorkSource", "setCallingWorkSourceUid",
                "flushPendingCommands", "hasExplicitIdentity", "isDirectlyHandlingTransaction", "isHandlingTransaction",
                "markVintfStability"
            })
    static final class Binders {
        private static final ThreadLocal<Integer> STRICT_MODE = ThreadLocal.withInitial(() -> 0);

        static long getNativeBBinderHolder() {
            return Handles.add(Binders.class);
        }

        static int getCallingPid() {
            return Device.pid();
        }

        static int getCallingUid() {
            return Phone.APP_UID;
        }

        static int getThreadStrictModePolicy() {
            return STRICT_MODE.get();
        }

        static void setThreadStrictModePolicy(int policy) {
            STRICT_MODE.set(policy);
        }
    }
}
