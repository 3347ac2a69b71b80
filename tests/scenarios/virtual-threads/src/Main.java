// Virtual threads start, block, are interrupted and end, and do not keep the VM alive.
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

public class Main {
    static final ThreadLocal<String> LOCAL = ThreadLocal.withInitial(() -> "initial");

    public static void main(String[] args) throws Exception {
        LOCAL.set("main's");
        Thread first = Thread.ofVirtual().name("first").start(() -> {
            Thread self = Thread.currentThread();
            System.out.println(self.getName() + " " + self.isVirtual() + " " + self.isDaemon() + " " + LOCAL.get());
            System.out.println(self.getThreadGroup().getName());
        });
        System.out.println(first.join(Duration.ofMinutes(1)) + " " + first.getState());

        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            CyclicBarrier barrier = new CyclicBarrier(50);
            List<Future<Integer>> results = new ArrayList<>();
            for (int i = 0; i < barrier.getParties(); i++) {
                results.add(executor.submit(() -> barrier.await()));
            }
            int sum = 0;
            for (Future<Integer> result : results) {
                sum += result.get();
            }
            System.out.println(sum);
        }

        Thread sleeper = Thread.startVirtualThread(() -> {
            try {
                Thread.sleep(Duration.ofHours(1));
            } catch (InterruptedException e) {
                System.out.println("interrupted");
            }
        });
        sleeper.interrupt();
        sleeper.join();

        Thread.ofVirtual().uncaughtExceptionHandler((thread, e) -> System.out.println(e)).start(() -> {
            throw new IllegalStateException("uncaught");
        }).join();

        Thread parked = Thread.startVirtualThread(() -> {
            while (true) {
                LockSupport.park();
            }
        });
        while (parked.getState() != Thread.State.WAITING) {
            Thread.yield();
        }
        System.out.println(Thread.getAllStackTraces().containsKey(parked) + " " + (parked.threadId() > first.threadId()));
    }
}
