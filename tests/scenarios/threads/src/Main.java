// Threads: their states, monitors, waiting, interruption, and the executors built on them.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

public class Main {
    interface Task { void run() throws Exception; }

    static final Object LOCK = new Object();
    static int counter;
    static volatile boolean isSet;

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        System.out.println(main.getName() + " in " + main.getThreadGroup().getName() + ", priority " + main.getPriority());

        interrupt("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(600_000));
        interrupt("wait", Thread.State.WAITING, () -> { synchronized (LOCK) { while (true) LOCK.wait(); } });
        interrupt("join", Thread.State.WAITING, main::join);
        interrupt("park", Thread.State.WAITING, () -> { while (!Thread.interrupted()) LockSupport.park(); });

        Thread blocked;
        synchronized (LOCK) {
            blocked = start("blocked", () -> { synchronized (LOCK) { counter = 0; } });
            await(blocked, Thread.State.BLOCKED);
            System.out.println("blocked in " + blocked.getStackTrace()[0].getClassName());
        }
        blocked.join();
        System.out.println(blocked.getState() + ", alive: " + blocked.isAlive() + ", " + new Thread().getState());

        // A thread that never blocks must still let the others run.
        Thread spinner = start("spinner", () -> { while (!isSet) {} });
        await(spinner, Thread.State.RUNNABLE);
        Thread.sleep(1);
        isSet = true;
        spinner.join();

        AtomicLong sum = new AtomicLong();
        List<Callable<Integer>> jobs = Collections.nCopies(4, () -> {
            for (int i = 0; i < 20_000; i++) sum.addAndGet(increment());
            return 1;
        });
        ExecutorService pool = Executors.newFixedThreadPool(3);
        pool.invokeAll(jobs);
        System.out.println(counter + " " + sum);
        System.out.println(CompletableFuture.supplyAsync(() -> 6, pool).thenApplyAsync(six -> six * 7, pool).get());
        pool.shutdown();

        InheritableThreadLocal<String> inherited = new InheritableThreadLocal<>();
        inherited.set("inherited");
        start("child", () -> System.out.println(inherited.get())).join();
        System.out.println(new LinkedBlockingQueue<String>().poll(1, TimeUnit.MILLISECONDS));
    }

    static synchronized int increment() {
        return ++counter;
    }

    static Thread start(String name, Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception e) {
                System.out.println(name + ": " + e + ", still interrupted: " + Thread.interrupted());
            }
        });
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void interrupt(String name, Thread.State state, Task task) throws InterruptedException {
        Thread thread = start(name, task);
        await(thread, state);
        thread.interrupt();
        thread.join();
    }
}
