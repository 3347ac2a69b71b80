// A call site is linked when it first runs. If it can't be, it fails in the same way every time.
import java.util.function.Supplier;

public class Main {
    static void attempt(Runnable action) {
        for (int round = 0; round < 2; round++) {
            try {
                action.run();
                System.out.println("linked");
            } catch (LinkageError e) {
                System.out.println(e.getClass().getName() + ": " + e.getMessage());
            }
        }
    }

    static Supplier<Object> removed() {
        return Library::removed;
    }

    static Supplier<Object> hidden() {
        return Library::hidden;
    }

    static Supplier<Object> moved() {
        return Library::moved;
    }

    static Supplier<Object> gone() {
        return Gone::new;
    }

    static Runnable changed() {
        Changed changed = () -> {};
        return changed::run;
    }

    public static void main(String[] args) {
        attempt(Main::removed);
        attempt(Main::hidden);
        attempt(Main::moved);
        attempt(Main::gone);
        attempt(Main::changed);
    }
}

class Gone {}
