// A permission must be held by every frame up to the nearest `doPrivileged`, and by the context that it was given.
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.*;
import java.util.function.Consumer;

public class Main {
    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Exception {
        ClassLoader loader = new URLClassLoader(new URL[] {new File("guest.jar").toURI().toURL()});
        Consumer<Runnable> guest = (Consumer<Runnable>) loader.loadClass("Guest").getConstructor().newInstance();
        Policy.setPolicy(new Policy() {
            @Override public boolean implies(ProtectionDomain domain, Permission permission) {
                return domain.getClassLoader() != loader;
            }
        });
        System.setSecurityManager(new SecurityManager());

        AccessControlContext[] ofGuest = {null};
        read("the host");
        guest.accept(() -> read("through the guest"));
        guest.accept(() -> AccessController.doPrivileged((PrivilegedAction<?>) () -> read("privileged")));
        guest.accept(() -> ofGuest[0] = AccessController.getContext());
        AccessController.doPrivileged((PrivilegedAction<?>) () -> read("in the guest's context"), ofGuest[0]);
    }

    static Object read(String who) {
        try {
            System.getProperty("user.home");
            System.out.println(who + ": allowed");
        } catch (SecurityException e) {
            System.out.println(who + ": " + e.getMessage());
        }
        return null;
    }
}
