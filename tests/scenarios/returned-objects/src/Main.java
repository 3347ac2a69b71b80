// What a method returns to the runtime stays alive, though other threads collect before the runtime has taken it.
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicInteger;

public class Main {
    static final int THREADS = 4;
    static final AtomicInteger INTACT = new AtomicInteger();

    /** The loop gives other threads the chance to run beside this one. */
    public static int[] make(int value) {
        int[] made = new int[4];
        for (int i = 0; i < 2000; i++) {
            made[i % made.length] = value;
        }
        return made;
    }

    static void work() throws ReflectiveOperationException {
        for (int value = 1; value <= 300; value++) {
            Method make = Main.class.getMethod("make", int.class);
            Object made = make.invoke(null, value);
            Object[] litter = {new long[2], new long[2]};
            if (made instanceof int[] && ((int[]) made)[3] == value && litter[0] != made) {
                INTACT.incrementAndGet();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        // Some JDKs would soon generate code for the call, which then returns to Java.
        System.setProperty("sun.reflect.inflationThreshold", "1000000");
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            threads[i] = new Thread(() -> {
                try {
                    work();
                } catch (ReflectiveOperationException e) {
                    throw new AssertionError(e);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(INTACT);
    }
}
