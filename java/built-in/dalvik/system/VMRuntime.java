package dalvik.system;

import clinit.Api;
import clinit.Device;
import clinit.NativeMemory;
import java.lang.reflect.Array;

/** What code asks of the runtime: where optimised dex goes, and about the heap. */
public final class VMRuntime {
    private static final VMRuntime THE_ONE = new VMRuntime();

    /** The native bytes that have been registered since the last collection that they caused. */

    private VMRuntime() {}

    public static VMRuntime getRuntime() {
        return THE_ONE;
    }

    public String classPath() {
        return System.getProperty("java.class.path");
    }

    public String vmVersion() {
        return System.getProperty("java.vm.version");
    }

    @Api(from = 21)
    public int getTargetSdkVersion() {
        return Device.targetSdk();
    }

    @Api(from = 21)
    public boolean is64Bit() {
        return true;
    }

    @Api(from = 21)
    public String vmInstructionSet() {
        return Device.instructionSet();
    }

    @Api(from = 21)
    public static String getCurrentInstructionSet() {
        return Device.instructionSet();
    }

    /** No member is hidden here, so all are exempt already. */
    @Api(from = 28)
    public void setHiddenApiExemptions(String[] signaturePrefixes) {}

    /** The heap has one limit, so it is already as large as it can be. */
    public void clearGrowthLimit() {}

    /** No array ever moves. */
    public Object newNonMovableArray(Class<?> componentType, int length) {
        return Array.newInstance(componentType, length);
    }

    public long addressOf(Object array) {
        return Device.addressOf(array);
    }

    @Api(from = 19)
    public void registerNativeAllocation(int bytes) {
        NativeMemory.add(bytes);
    }

    @Api(from = 29)
    public void registerNativeAllocation(long bytes) {
        NativeMemory.add(bytes);
    }

    @Api(from = 19)
    public void registerNativeFree(int bytes) {
        NativeMemory.add(-bytes);
    }

    @Api(from = 29)
    public void registerNativeFree(long bytes) {
        NativeMemory.add(-bytes);
    }

    /** A device's default. clinit lets a finalizer take longer. */
    @Api(from = 29)
    public long getFinalizerTimeoutMs() {
        return 10_000;
    }
}
