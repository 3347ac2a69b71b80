import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * The JVM finalizes an object only if `Object`'s constructor has run for it, so a check that comes earlier keeps a
 * subclass from getting hold of an unchecked instance.
 */
@SuppressWarnings({"deprecation", "removal"})
public class Main {
    static final Set<String> FINALIZED = new ConcurrentSkipListSet<>();

    static class Guarded {
        Guarded() {}

        Guarded(boolean failsEarly) {
            this(check(failsEarly));
            check(true);
        }

        private Guarded(Void checked) {}

        static Void check(boolean fails) {
            if (fails) throw new SecurityException();
            return null;
        }

        @Override
        protected void finalize() {
            FINALIZED.add(getClass().getSimpleName());
        }
    }

    static class Whole extends Guarded {}

    static class Reflected extends Guarded {}

    static class FailsEarly extends Guarded {
        FailsEarly() {
            super(true);
        }
    }

    static class FailsLate extends Guarded {
        FailsLate() {
            super(false);
        }
    }

    static void drop(Callable<?> make) {
        try {
            make.call();
        } catch (Exception refused) {
        }
    }

    public static void main(String[] args) {
        drop(() -> new Whole());
        drop(() -> Reflected.class.newInstance());
        drop(() -> new FailsEarly());
        drop(() -> new FailsLate());
        do {
            System.gc();
            System.runFinalization();
        } while (FINALIZED.size() < 3);
        System.runFinalization();
        System.out.println("finalized: " + FINALIZED);
    }
}
