// Many threads define, initialise and use the same classes at once, while earlier loaders are unloaded.
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

public class Main {
    static final int THREADS = 6, LOADERS = 12;
    static final AtomicInteger INITIALISATIONS = new AtomicInteger(), SUM = new AtomicInteger();
    static final List<WeakReference<ClassLoader>> MADE = new ArrayList<>();
    static volatile ClassLoader current;

    static void replaceLoader() {
        try {
            current = new URLClassLoader(new URL[] {new File("plugin.classes").toURI().toURL()});
            MADE.add(new WeakReference<>(current));
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }

    @SuppressWarnings("unchecked")
    static void use(ClassLoader loader) throws Exception {
        Object plugin = Class.forName("Plugin", true, loader).getConstructor().newInstance();
        SUM.addAndGet(((Function<AtomicInteger, Integer>) plugin).apply(INITIALISATIONS));
    }

    public static void main(String[] args) throws Exception {
        CyclicBarrier round = new CyclicBarrier(THREADS, Main::replaceLoader);
        List<Thread> threads = new ArrayList<>();
        for (int number = 0; number < THREADS; number++) {
            boolean collects = number == 0;
            threads.add(new Thread(() -> {
                try {
                    for (int i = 0; i < LOADERS; i++) {
                        round.await();
                        if (collects) System.gc();
                        use(current);
                    }
                } catch (Exception failure) {
                    failure.printStackTrace(System.out);
                }
            }));
        }
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        current = null;
        System.gc();
        System.out.println("initialised " + INITIALISATIONS + " times, sum " + SUM);
        System.out.println("loaders left: " + MADE.stream().filter(loader -> loader.get() != null).count());
    }
}
