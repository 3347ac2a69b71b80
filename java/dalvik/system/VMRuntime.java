package dalvik.system;

import clinit.Api;
import clinit.Device;

/** What loader code asks of the runtime, mostly to work out where optimised dex goes. */
public final class VMRuntime {
    private static final VMRuntime THE_ONE = new VMRuntime();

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
}
