package clinit.system.runtime;

import android.os.SystemProperties;
import clinit.Device;
import clinit.NativeMemory;
import clinit.Rules;
import clinit.system.Handles;
import clinit.system.Implements;
import clinit.system.Phone;
import clinit.system.os.Kernel;
import dalvik.system.VMRuntime;
import java.lang.reflect.Array;

/** {@code VMRuntime}. There is no compiler to tune, no hidden API to guard and no heap that grows in steps. */
@Implements(
        value = "dalvik.system.VMRuntime",
        ignoring = {
            "clampGrowthLimit", "clearGrowthLimit", "concurrentGC", "disableJitCompilation", "isCheckJniEnabled",
            "isDebuggerActive", "isJavaDebuggable", "isNativeDebuggable", "hasUsedHiddenApi", "notifyNativeAllocationsInternal",
            "notifyStartupCompleted", "preloadDexCaches", "registerAppInfo",
            "registerSensitiveThread", "requestConcurrentGC", "setDedupeHiddenApiWarnings", "setDisabledCompatChanges",
            "setHiddenApiAccessLogSamplingRate", "setHiddenApiExemptions", "setProcessDataDirectory", "setProcessPackageName",
            "setTargetHeapUtilization", "setTargetSdkVersion", "startJitCompilation", "trimHeap", "updateProcessState",
            "getFullGcCount"
        })
final class RuntimeNatives {
    private static final String INSTRUCTION_SET = Device.instructionSet();

    private RuntimeNatives() {}

    /** No array ever moves. */
    static Object newNonMovableArray(Class<?> component, int length) {
        return Array.newInstance(component, length);
    }

    static Object newUnpaddedArray(Class<?> component, int length) {
        return Array.newInstance(component, length);
    }

    static long addressOf(VMRuntime runtime, Object array) {
        return Device.addressOf(array);
    }

    static void registerNativeAllocation(VMRuntime runtime, long bytes) {
        NativeMemory.add(bytes);
    }

    static void registerNativeFree(VMRuntime runtime, long bytes) {
        NativeMemory.add(-bytes);
    }

    static String classPath() {
        return System.getProperty("java.class.path");
    }

    static String vmVersion() {
        return System.getProperty("java.vm.version");
    }

    static String vmLibrary() {
        return Rules.DALVIK ? "libdvm.so" : "libart.so";
    }

    static boolean is64Bit() {
        return true;
    }

    static String vmInstructionSet() {
        return INSTRUCTION_SET;
    }

    static String getCurrentInstructionSet() {
        return INSTRUCTION_SET;
    }

    static int getSdkVersion() {
        return Phone.LEVEL;
    }

    static int getIntSystemProperty(String name, int fallback) {
        return SystemProperties.getInt(name, fallback);
    }

    /** The rest are a device's defaults. */
    static int getNotifyNativeInterval() {
        return 384;
    }

    static long getFinalizerTimeoutMs() {
        return 10_000;
    }

    static float getTargetHeapUtilization() {
        return 0.75f;
    }

    @Implements(
            value = "dalvik.system.VMDebug",
            ignoring = {
                "isDebuggerConnected", "isDebuggingEnabled", "getMethodTracingMode", "allowHiddenApiReflectionFrom",
                "addApplication", "setCurrentProcessName", "setUserId", "setWaitingForDebugger"
            })
    static final class Debugging {
        static long threadCpuTimeNanos() {
            return Kernel.threadCpuNanos();
        }
    }

    @Implements("dalvik.system.VMStack")
    static final class Stacks {
        static StackTraceElement[] getThreadStackTrace(Thread thread) {
            return thread.getStackTrace();
        }
    }

    @Implements("libcore.util.NativeAllocationRegistry")
    static final class Allocations {
        static void applyFreeFunction(long function, long handle) {
            Handles.free(handle);
        }
    }
}
