package android.os;

import clinit.Api;
import clinit.Device;

/** This process. */
public class Process {
    private static final int KILLED = 128 + 9;

    public static final int myPid() {
        return Device.pid();
    }

    public static final int myUid() {
        return Device.uid();
    }

    @Api(from = 23)
    public static final boolean is64Bit() {
        return true;
    }

    /** An app may kill only itself, which is how a hot fix asks for a restart. */
    public static final void killProcess(int pid) {
        if (pid == myPid()) {
            Runtime.getRuntime().halt(KILLED);
        }
    }
}
