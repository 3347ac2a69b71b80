// The platform's beans answer, and find a deadlock.
import java.lang.management.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

public class Main {
    public static void main(String[] args) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        // Some of the ways in which a scenario is run add -Xcomp.
        String arguments = runtime.getInputArguments().toString().replace(", -Xcomp", "");
        System.out.println(arguments + " " + (runtime.getStartTime() <= System.currentTimeMillis()));
        System.out.println(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getCommitted() > 0);
        System.out.println(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 100);
        System.gc();
        System.out.println(ManagementFactory.getGarbageCollectorMXBeans().stream().anyMatch(it -> it.getCollectionCount() > 0));

        CountDownLatch bothHold = new CountDownLatch(2);
        Thread one = lock("one", "left", "right", bothHold);
        lock("other", "right", "left", bothHold);
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        while (threads.findMonitorDeadlockedThreads() == null) Thread.sleep(1);
        ThreadInfo info = threads.getThreadInfo(one.getId(), 1);
        System.out.println(info.getThreadState() + " by " + info.getLockOwnerName() + " in " + info.getStackTrace()[0].getClassName());
        System.out.println(threads.getThreadCpuTime(one.getId()) > 0);

        ReentrantLock lock = new ReentrantLock();
        Thread third = new Thread(lock::lock, "third");
        lock.lock();
        third.start();
        while (!lock.hasQueuedThreads() || third.getState() != Thread.State.WAITING) Thread.sleep(1);
        for (ThreadInfo it : threads.getThreadInfo(new long[] {one.getId(), third.getId(), Thread.currentThread().getId()}, true, true)) {
            System.out.println(it.getThreadName() + " awaits " + it.getLockOwnerName() + " and holds "
                + it.getLockedMonitors().length + " + " + it.getLockedSynchronizers().length);
        }
        System.out.println(threads.findDeadlockedThreads().length);
        lock.unlock();
    }

    static Thread lock(String name, Object first, Object second, CountDownLatch bothHold) {
        Thread thread = new Thread(() -> {
            synchronized (first) {
                bothHold.countDown();
                while (bothHold.getCount() > 0) Thread.yield();
                synchronized (second) { System.out.println("not reached"); }
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
