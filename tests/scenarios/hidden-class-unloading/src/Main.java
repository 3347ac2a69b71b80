import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;

/** A hidden class has no name in its loader, and goes on its own unless it is defined as strong. */
public class Main {
    private static int secret = 42;
    static Runnable instance;

    static class Template implements Runnable {
        @Override
        public void run() {
            System.out.println("a nestmate reads " + secret);
        }
    }

    static WeakReference<Class<?>> define(ClassOption... options) throws Exception {
        byte[] bytes = Files.readAllBytes(Path.of("src.classes/Main$Template.class"));
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true, options).lookupClass();
        instance = (Runnable) hidden.getDeclaredConstructor().newInstance();
        instance.run();
        try {
            Class.forName(hidden.getName());
        } catch (ClassNotFoundException e) {
            System.out.println("its name finds nothing");
        }
        return new WeakReference<>(hidden);
    }

    static void report(String when, WeakReference<?> hidden) {
        System.gc();
        System.out.println(when + ": " + (hidden.get() == null ? "unloaded" : "loaded"));
    }

    public static void main(String[] args) throws Exception {
        WeakReference<?> weak = define(ClassOption.NESTMATE);
        report("with an instance", weak);
        WeakReference<?> strong = define(ClassOption.NESTMATE, ClassOption.STRONG);
        instance = null;
        report("without", weak);
        report("a strong one, without", strong);
    }
}
