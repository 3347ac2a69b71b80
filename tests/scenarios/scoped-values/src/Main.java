// A scoped value is bound for one call on one thread, however that call ends.
public class Main {
    static final ScopedValue<String> USER = ScopedValue.newInstance();

    static void show() {
        System.out.println(USER.orElse("unbound"));
    }

    static void recurse(int depth) {
        ScopedValue.where(USER, "deep").run(() -> recurse(depth + 1));
    }

    public static void main(String[] args) throws Exception {
        show();
        ScopedValue.where(USER, "outer").call(() -> {
            show();
            ScopedValue.where(USER, "inner").run(Main::show);
            Thread.ofPlatform().start(Main::show).join();
            try {
                recurse(0);
            } catch (StackOverflowError e) {
                show();
            }
            return null;
        });
        show();
    }
}
