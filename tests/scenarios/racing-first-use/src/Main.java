// Threads run a method for the first time together, while one of them links it, and see no class before it is whole.
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.function.IntUnaryOperator;

public class Main {
    static final int THREADS = 3, LOADERS = 12;
    static final Set<String> SEEN = ConcurrentHashMap.newKeySet();
    static volatile Loader current;

    static class Loader extends URLClassLoader {
        static {
            registerAsParallelCapable();
        }

        Loader() throws Exception {
            super(new URL[] {new File("plugin.classes").toURI().toURL()});
        }

        /** Asks until another thread has defined the class. */
        Class<?> await(String name) {
            for (int tries = 1; findLoadedClass(name) == null; tries++) {
                if (tries % 1000 == 0) Thread.yield();
            }
            return findLoadedClass(name);
        }
    }

    static void race(int thread, Loader loader) throws Exception {
        Class<?> plugin = thread == 0 ? loader.await("Plugin") : Class.forName("Plugin", false, loader);
        SEEN.add("has a source: " + (plugin.getProtectionDomain().getCodeSource() != null));
        SEEN.add("corners: " + ((IntUnaryOperator) plugin.getConstructor().newInstance()).applyAsInt(thread));
    }

    public static void main(String[] args) throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(THREADS, () -> {
            try {
                current = new Loader();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        });
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            int number = i;
            threads[i] = new Thread(() -> {
                for (int round = 0; round < LOADERS; round++) {
                    try {
                        barrier.await();
                        race(number, current);
                    } catch (Throwable failure) {
                        SEEN.add(failure.toString());
                    }
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        new TreeSet<>(SEEN).forEach(System.out::println);
    }
}
