// The thread bean counts what each thread has allocated, across collections.
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;

public class Main {
    static final int MEGABYTE = 1 << 20;
    static volatile Object garbage;
    static volatile boolean isOver;

    /** In arrays of 1 KB with their headers, and one large one. */
    static void allocate(int megabytes) {
        for (int i = 0; i < 1024; i++) garbage = new byte[1008];
        System.gc();
        garbage = new byte[(megabytes - 1) * MEGABYTE];
    }

    public static void main(String[] args) throws Exception {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        System.out.println(threads.isThreadAllocatedMemorySupported() + " " + threads.isThreadAllocatedMemoryEnabled());
        CountDownLatch hasAllocated = new CountDownLatch(1);
        Thread other = new Thread(() -> {
            allocate(5);
            hasAllocated.countDown();
            while (!isOver) Thread.onSpinWait();
        });
        long[] ids = {Thread.currentThread().getId(), other.getId()};
        long before = threads.getThreadAllocatedBytes(ids[0]);
        other.start();
        allocate(3);
        hasAllocated.await();

        long[] bytes = threads.getThreadAllocatedBytes(ids);
        System.out.println(Math.round((double) (bytes[0] - before) / MEGABYTE) + " " + Math.round((double) bytes[1] / MEGABYTE));
        isOver = true;
        other.join();
        System.out.println(threads.getThreadAllocatedBytes(Long.MAX_VALUE));
    }
}
