import jdk.internal.misc.VM;
import sun.nio.ch.Interruptible;

/** A public class is out of reach if its module does not export its package. */
public class Main {
    abstract static class Implementor implements Interruptible {}

    static void attempt(Runnable use) {
        try {
            use.run();
        } catch (IllegalAccessError e) {
            System.out.println(e.toString().replaceAll("@0x[0-9a-f]+", "@HASH"));
        }
    }

    public static void main(String[] args) {
        attempt(() -> VM.isBooted());
        attempt(() -> Implementor.class.getName());
        attempt(() -> System.out.println("exported on the command line: " + sun.net.www.ParseUtil.decode("a%20b")));
    }
}
