// An exception that leaves `main` is printed and makes the status 1, but other threads and shutdown hooks still run.
public class Main {
    public static void main(String[] args) throws InterruptedException {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));

        Thread handled = new Thread(() -> { throw new Error("mine"); }, "handled");
        handled.setUncaughtExceptionHandler((thread, e) -> System.out.println(thread.getName() + ": " + e));
        handled.start();
        handled.join();

        Thread daemon = new Thread(() -> { while (true) Thread.yield(); });
        daemon.setDaemon(true);
        daemon.start();

        new Thread(() -> {
            try {
                main.join();
                System.out.println("main is " + main.getState());
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }).start();
        throw new IllegalStateException("the end");
    }
}
