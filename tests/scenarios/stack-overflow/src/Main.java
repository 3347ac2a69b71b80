// Running out of stack is an error that a program can catch, whether it recurses directly or through the VM.
import java.lang.reflect.InvocationTargetException;

public class Main {
    static int depth;

    static synchronized void direct() {
        depth++;
        direct();
    }

    static void reflective() throws Throwable {
        try {
            Main.class.getDeclaredMethod("reflective").invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static int measure() {
        depth = 0;
        try {
            direct();
        } catch (StackOverflowError e) {
            System.out.println(e.getStackTrace()[1].getMethodName() + ", lock held: " + Thread.holdsLock(Main.class));
        }
        return depth;
    }

    public static void main(String[] args) throws Throwable {
        System.out.println("deep enough: " + (measure() > 5000));
        Thread large = new Thread(null, () -> System.out.println("deeper: " + (measure() > 100_000)), "large", 32 << 20);
        large.start();
        large.join();
        try {
            reflective();
        } catch (StackOverflowError e) {
            System.out.println("caught through reflection");
        }
    }
}
