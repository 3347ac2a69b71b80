import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The order in which an object is let go: weak references, its finalizer, phantom references. Soft ones wait for need. */
public class Main {
    static final CountDownLatch FINALIZED = new CountDownLatch(1);
    static volatile Object held;

    static class Phoenix {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            System.out.println("finalized, and revived");
            held = this;
            FINALIZED.countDown();
        }
    }

    static void collectUntil(CountDownLatch done) throws InterruptedException {
        do System.gc();
        while (!done.await(20, TimeUnit.MILLISECONDS));
    }

    static void fillHeap() {
        List<byte[]> ballast = new ArrayList<>();
        try {
            while (true) ballast.add(new byte[4 << 20]);
        } catch (OutOfMemoryError e) {
            ballast.clear();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        CountDownLatch cleaned = new CountDownLatch(1);
        held = new Phoenix();
        WeakReference<Object> weak = new WeakReference<>(held, queue);
        PhantomReference<Object> phantom = new PhantomReference<>(held, queue);
        Cleaner.create().register(held, cleaned::countDown);
        SoftReference<Object> soft = new SoftReference<>(new Object());

        held = null;
        collectUntil(FINALIZED);
        System.out.println("the weak reference is cleared and queued: " + (weak.get() == null && queue.remove() == weak));
        System.gc();
        System.out.println("the phantom and the cleaner wait: " + (queue.poll() == null && cleaned.getCount() == 1));

        held = null;
        collectUntil(cleaned);
        System.out.println("cleaned, with no second finalizer, and the phantom is queued: " + (queue.remove() == phantom));

        System.out.println("the soft reference has lasted: " + (soft.get() != null));
        fillHeap();
        System.out.println("and is cleared before memory runs out: " + (soft.get() == null));
    }
}
