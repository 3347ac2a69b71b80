/** An initialiser runs once. If it throws, its class and the subclasses are unusable for good. */
public class Main {
    static class Fragile {
        static int value = fail(new IllegalStateException("no luck"));
    }

    static class Heir extends Fragile {}

    static class Fatal {
        static int value = fail(new AssertionError("an Error is not wrapped"));
    }

    static class Escaping {
        static {
            escaped = new Escaping();
            fail(new IllegalStateException("too late"));
        }

        static void method() {}

        void call() {
            method();
        }

        Escaping() {
            call();
        }
    }

    static Escaping escaped;

    @SuppressWarnings("unchecked")
    static <T extends Throwable> int fail(Throwable thrown) throws T {
        throw (T) thrown;
    }

    static void attempt(String what, Runnable action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            System.out.println(what + ": " + thrown);
            while ((thrown = thrown.getCause()) != null) System.out.println("  because " + thrown);
        }
    }

    public static void main(String[] args) {
        attempt("first use", () -> Fragile.value++);
        attempt("second use", () -> Fragile.value++);
        attempt("a subclass", () -> new Heir());
        attempt("the subclass again", () -> new Heir());
        attempt("an Error", () -> Fatal.value++);
        attempt("an instance escapes", () -> Escaping.method());
        attempt("its call, which worked during the initialiser", () -> escaped.call());
    }
}
