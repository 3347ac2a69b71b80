// What the Java memory model promises to threads that race (JLS §17.4 to §17.7).
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

public class Main {
    static final int ROUNDS = 20_000;

    static void together(Runnable... jobs) throws InterruptedException {
        Thread[] threads = new Thread[jobs.length];
        for (int i = 0; i < jobs.length; i++) (threads[i] = new Thread(jobs[i])).start();
        for (Thread thread : threads) thread.join();
    }

    static final class Flags {
        volatile int left, right;
        int sawLeft, sawRight;
    }

    static final class Point {
        final int x = one(), y = one();
        final int[] more = {one()};
    }

    static int one() {
        return 1;
    }

    static Point published = new Point();
    static int guarded, faults;

    public static void main(String[] args) throws Exception {
        Flags[] all = new Flags[ROUNDS];
        Arrays.setAll(all, i -> new Flags());
        AtomicInteger arrivals = new AtomicInteger();
        together(() -> {
            for (int i = 0; i < ROUNDS; i++) {
                meet(arrivals, i);
                all[i].left = 1;
                all[i].sawRight = all[i].right;
            }
        }, () -> {
            for (int i = 0; i < ROUNDS; i++) {
                meet(arrivals, i);
                all[i].right = 1;
                all[i].sawLeft = all[i].left;
            }
        });
        System.out.println("volatile writes passed by reads: " + Arrays.stream(all).filter(f -> f.sawLeft + f.sawRight == 0).count());

        together(() -> {
            for (int i = 0; i < ROUNDS; i++) published = new Point();
        }, () -> {
            for (int i = 0; i < ROUNDS; i++) {
                Point seen = published;
                faults += 3 - seen.x - seen.y - seen.more[0];
            }
        });
        System.out.println("final fields seen unset: " + faults);

        Object lock = new Object();
        AtomicReference<Integer> boxed = new AtomicReference<>(0);
        Runnable count = () -> {
            for (int i = 0; i < ROUNDS; i++) {
                synchronized (lock) {
                    guarded++;
                }
                boxed.updateAndGet(value -> value + 1);
            }
        };
        together(count, count, count);
        System.out.println("counted: " + guarded + " and " + boxed.get());

        int[] shared = new int[999], zeros = new int[1000], ones = new int[1000];
        Arrays.fill(ones, -1);
        together(() -> {
            for (int i = 0; i < ROUNDS / 10; i++) System.arraycopy(i % 2 == 0 ? ones : zeros, 1, shared, 0, shared.length);
        }, () -> {
            for (int i = 0; i < ROUNDS / 100; i++) {
                for (int value : shared.clone()) faults += value == 0 || value == -1 ? 0 : 1;
            }
        });
        System.out.println("torn elements: " + faults);
    }

    /** Keeps two threads in step, every so often, so that their accesses really race. */
    static void meet(AtomicInteger arrivals, int round) {
        if (round % 200 == 0) {
            arrivals.incrementAndGet();
            while (arrivals.get() < 2 * (round / 200 + 1)) {}
        }
    }
}
