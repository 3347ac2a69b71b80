package clinit.system.services;

import android.os.Binder;
import android.os.IBinder;
import android.os.IInterface;
import android.os.Parcel;
import android.util.Log;
import clinit.system.Call;
import clinit.system.Implements;
import clinit.system.Replaces;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * The system's services. The framework reaches each through its AIDL interface, and the methods of that interface's proxy
 * are bound to the {@link Implements} class that names it.
 */
@Implements({"android.os.ServiceManager", "android.os.IServiceManager"})
public final class Services {
    /** Services that not every device has, so the framework does without them. */
    private static final List<String> ABSENT = Arrays.asList(
            "autofill", "content_capture", "translation", "selection_toolbar", "game", "graphicsstats", "textclassification",
            "bluetooth_manager", "nfc", "midi", "vrmanager", "ethernet", "fingerprint", "face", "hdmi_control");
    /** Nothing ever happens on this device, so there is nothing to tell a listener. */
    private static final Pattern ABOUT_LISTENERS =
            Pattern.compile("(un)?register.*|(add|remove|set).*(Listener|Callback|Observer)s?|(start|stop)Watching.*|listen.*");
    private static final Map<String, IBinder> BINDERS = new ConcurrentHashMap<>();

    private Services() {}

    /** Null if the device has no such service. */
    @Replaces
    static IBinder checkService(String name) {
        return ABSENT.contains(name) ? null : BINDERS.computeIfAbsent(name, ServiceBinder::new);
    }

    /** Only for the interface. {@code ServiceManager}'s own keeps its code, since apps put their services in its cache. */
    static IBinder getService(String name) {
        return checkService(name);
    }

    @Replaces
    static IBinder rawGetService(String name) {
        return checkService(name);
    }

    @Replaces
    static IBinder waitForService(String name) {
        return checkService(name);
    }

    @Replaces
    static boolean isDeclared() {
        return false;
    }

    /** For any method of any service that has no code of its own. */
    static Object other(Call call) {
        if (ABOUT_LISTENERS.matcher(call.name).matches() && (call.returnsNothing() || call.result == 'Z')) {
            return true;
        }
        throw call.notProvided();
    }

    /** Says that something was asked for which a device would go on to do. */
    static void passOver(String what, Object subject) {
        Log.i("clinit", "Not " + what + ": " + subject);
    }

    private static final class ServiceBinder extends Binder {
        private final String name;

        ServiceBinder(String name) {
            this.name = name;
        }

        @Override
        public IInterface queryLocalInterface(String descriptor) {
            return null;
        }

        @Override
        protected boolean onTransact(int code, Parcel data, Parcel reply, int flags) {
            throw Call.notProvided("a raw transaction with the service " + name);
        }
    }

    @Implements(value = "com.android.internal.os.BinderInternal", ignoring = {"handleGc", "addGcWatcher"})
    static final class Root {
        static IBinder getContextObject() {
            return checkService("manager");
        }
    }
}
