import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.CountDownLatch;

/**
 * A loader that is not parallel capable lets go of its lock while it loads a class, and a second thread wants that class.
 * Up to JDK 19 the VM wakes the first thread and has the second wait for it. Later it asks the loader twice.
 */
public class Main {
    static class Waiting extends ClassLoader {
        final CountDownLatch asked = new CountDownLatch(1);
        int requests;

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try {
                if (++requests == 1) {
                    asked.countDown();
                    wait();
                }
                notifyAll();
                Class<?> loaded = findLoadedClass(name);
                byte[] bytes = Files.readAllBytes(Paths.get("plugin.classes", name + ".class"));
                return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
            } catch (InterruptedException | IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static Class<?> load(ClassLoader loader) {
        try {
            return Class.forName("Wanted", false, loader);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Waiting loader = new Waiting();
        Class<?>[] first = new Class<?>[1];
        Thread other = new Thread(() -> first[0] = load(loader));
        other.start();
        loader.asked.await();
        Class<?> second = load(loader);
        other.join();
        System.out.println("one class for both: " + (first[0] == second));
        System.out.println("requests: " + loader.requests);
    }
}
