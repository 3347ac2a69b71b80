import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.CountDownLatch;

/** The VM locks a loader while it asks it for a class, unless the loader is registered as parallel capable. */
public class Main {
    static class Serial extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals("Left")) System.out.println(getClass().getName() + " is locked: " + Thread.holdsLock(this));
            if (name.startsWith("java.")) return super.loadClass(name, resolve);
            byte[] bytes = read(name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    /** Finds no class until two threads are looking at once. */
    static class Parallel extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        final CountDownLatch both = new CountDownLatch(2);

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.equals("Left")) System.out.println(getClass().getName() + " is locked: " + Thread.holdsLock(this));
            both.countDown();
            try {
                both.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            byte[] bytes = read(name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    /** Passes each request back to the VM. */
    static class Recursive extends ClassLoader {
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            return Class.forName(name, false, this);
        }
    }

    static byte[] read(String name) throws ClassNotFoundException {
        try {
            return Files.readAllBytes(Paths.get("plugin.classes", name + ".class"));
        } catch (IOException e) {
            throw new ClassNotFoundException(name);
        }
    }

    static Class<?> load(String name, ClassLoader loader) {
        try {
            return Class.forName(name, true, loader);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        load("Left", new Serial());
        ClassLoader parallel = new Parallel();
        Thread other = new Thread(() -> load("Right", parallel));
        other.start();
        Class<?> left = load("Left", parallel);
        other.join();
        System.out.println("one superclass for both: " + (left.getSuperclass() == load("Right", parallel).getSuperclass()));
        try {
            load("Left", new Recursive());
        } catch (LinkageError e) {
            System.out.println("a locked loader is not asked twice at once: " + e);
        }
    }
}
