import java.util.concurrent.CountDownLatch;

/** One thread runs an initialiser. Others wait for it, even at code that it has already run, and share its failure. */
public class Main {
    static CountDownLatch begun;
    static CountDownLatch arriving;

    /** Holds an initialiser up until the other thread has had every chance to overtake it. */
    static void linger() {
        begun.countDown();
        await(arriving);
        for (int i = 0; i < 200; i++) Thread.yield();
    }

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static class Slow {
        static int value;

        static {
            System.out.println("the initialiser itself reads " + readSlow());
            linger();
            value = 42;
        }
    }

    static int readSlow() {
        return Slow.value;
    }

    static class Doomed {
        static int value;

        static {
            linger();
            if (value == 0) throw new IllegalStateException();
        }
    }

    static void race(Runnable first, Runnable second) throws InterruptedException {
        begun = new CountDownLatch(1);
        arriving = new CountDownLatch(1);
        Thread initializer = new Thread(first);
        initializer.setUncaughtExceptionHandler((thread, thrown) -> {});
        initializer.start();
        begun.await();
        arriving.countDown();
        // The wait for an initialiser ignores an interrupt, and keeps it.
        Thread.currentThread().interrupt();
        try {
            second.run();
        } catch (LinkageError e) {
            System.out.println("the other thread gets " + e.getClass().getName());
        }
        System.out.println("still interrupted: " + Thread.interrupted());
        initializer.join();
    }

    public static void main(String[] args) throws InterruptedException {
        race(Main::readSlow, () -> System.out.println("the other thread reads " + readSlow()));
        race(() -> Doomed.value++, () -> Doomed.value++);
    }
}
