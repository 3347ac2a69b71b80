// An agent gives a loaded class new code. Every kind of call then runs it, but a frame that is running keeps the old.
import java.io.*;
import java.lang.annotation.*;
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.function.Supplier;

public class Main {
    public static class Word implements Supplier<String> {
        static int made;
        int spare;

        Word() { made++; }

        @Says(value = {"alpha", "alpha!"}, kept = @Retention(RetentionPolicy.CLASS)) static String fixed() { return "alpha"; }

        public String get() { return "alpha"; }

        Supplier<String> lambda() { return () -> "alpha"; }

        String around(Runnable change) {
            change.run();
            return "alpha, then " + fixed();
        }

        int line() { return new Throwable().getStackTrace()[0].getLineNumber(); }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Says {
        String[] value();

        Retention kept();
    }

    static String said(Method method) {
        Says says = method.getAnnotation(Says.class);
        return String.join(" ", says.value()) + " " + says.kept().value();
    }

    static final Word word = new Word();
    static final Supplier<String> lambda = word.lambda();
    static MethodHandle handle;

    static String calls() throws Throwable {
        Supplier<String> supplier = word;
        return Word.fixed() + " " + supplier.get() + " " + lambda.get() + " " + (String) handle.invokeExact();
    }

    static void show() throws Throwable {
        for (int i = 0; i < 100; i++) calls();
        System.out.println(calls() + " " + Word.class.getMethod("get").invoke(word) + " " + word.line() + " " + Word.made);
    }

    static byte[] replace(byte[] bytes, String from, String to) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    static void redefine(String from, String to) {
        try (InputStream file = Main.class.getResourceAsStream("Main$Word.class")) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            for (int next; (next = file.read()) >= 0; ) bytes.write(next);
            Agent.instrumentation.redefineClasses(new ClassDefinition(Word.class, replace(bytes.toByteArray(), from, to)));
        } catch (Exception e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) throws Throwable {
        handle = MethodHandles.lookup().findStatic(Word.class, "fixed", MethodType.methodType(String.class));
        show();
        Method earlier = Word.class.getDeclaredMethod("fixed");
        System.out.println(word.around(() -> redefine("alpha", "bravo")));
        show();
        System.out.println(said(earlier) + ", now " + said(Word.class.getDeclaredMethod("fixed")));
        redefine("spare", "other");

        ClassFileTransformer transformer = new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return old == Word.class ? replace(bytes, "bravo", "delta") : null;
            }
        };
        Agent.instrumentation.addTransformer(transformer, true);
        Agent.instrumentation.retransformClasses(Word.class);
        show();
        System.out.println(Agent.instrumentation.isModifiableClass(int[].class));
    }
}
