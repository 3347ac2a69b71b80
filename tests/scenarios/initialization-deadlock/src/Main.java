import java.util.concurrent.CyclicBarrier;

/** Two initialisers that need each other, begun by two threads, never end. clinit names the cycle. */
public class Main {
    static final CyclicBarrier BOTH_BEGUN = new CyclicBarrier(3);

    static void meet() {
        try {
            BOTH_BEGUN.await();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static class Left {
        static {
            meet();
            new Right();
        }
    }

    static class Right {
        static {
            meet();
            new Left();
        }
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread left = start("left", () -> new Left());
        Thread right = start("right", () -> new Right());
        meet();
        // A thread that waits for an initialiser counts as runnable, and stays in the frame that needs the class.
        for (Thread thread : new Thread[] {left, right}) {
            while (!thread.getStackTrace()[0].getMethodName().equals("<clinit>")) Thread.sleep(1);
        }
        left.join(100);
        System.out.println(left.getState() + " " + right.getState());
    }
}
