import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/** The ways in which defining a class from bytes can fail. */
public class Main {
    static class Definer extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        Definer() {
            super("definer", null);
        }

        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            return define(name, read(name));
        }
    }

    /** Locks each name, and defines nothing until two threads hold one each. */
    static class Parallel extends Definer {
        static {
            registerAsParallelCapable();
        }

        final CountDownLatch both = new CountDownLatch(2);

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            both.countDown();
            while (both.getCount() > 0) Thread.yield();
            return super.findClass(name);
        }
    }

    static byte[] read(String name) throws ClassNotFoundException {
        try {
            // Each of Hen and Egg is from the unit where it extends the other.
            return Files.readAllBytes(Paths.get(name.equals("Egg") ? "cycle.classes" : "src.classes", name + ".class"));
        } catch (java.io.IOException e) {
            throw new ClassNotFoundException(name);
        }
    }

    static void attempt(Callable<?> definition) throws Exception {
        try {
            System.out.println(definition.call());
        } catch (LinkageError | SecurityException e) {
            System.out.println(e.toString().replaceAll("@[0-9a-f]+|up to \\d+", "..."));
        }
    }

    /** Gives the class, or that of the error. */
    static CompletableFuture<Class<?>> loadInThread(ClassLoader loader, String name) {
        return CompletableFuture.supplyAsync(() -> {
            try {
                return loader.loadClass(name);
            } catch (ClassNotFoundException | LinkageError e) {
                return e.getClass();
            }
        }, task -> new Thread(task).start());
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = read("Hen");
        byte[] future = bytes.clone();
        future[7] = 99;
        attempt(() -> new Definer().define("Hen", Arrays.copyOf(bytes, 20)));
        attempt(() -> new Definer().define("Hen", future));
        attempt(() -> new Definer().define("Duck", bytes));
        attempt(() -> new Definer().define("java.lang.Hen", bytes));
        attempt(() -> new Definer().loadClass("Hen"));
        ClassLoader parallel = new Parallel();
        Stream<CompletableFuture<?>> ends = Stream.of("Hen", "Egg").map(name -> loadInThread(parallel, name));
        ends.toList().forEach(end -> System.out.println("from one end of the cycle: " + end.join()));
        attempt(() -> new Definer().loadClass("Uninvited"));
        attempt(() -> {
            Definer definer = new Definer();
            definer.loadClass("Invited");
            return definer.define("Invited", read("Invited"));
        });
        attempt(() -> {
            URL[] path = {new File("sealed.jar").toURI().toURL(), new File("intruder.jar").toURI().toURL()};
            ClassLoader loader = new URLClassLoader(path);
            loader.loadClass("club.Member");
            return loader.loadClass("club.Intruder");
        });
    }
}
