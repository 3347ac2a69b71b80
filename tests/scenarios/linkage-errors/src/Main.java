import lib.*;

/** A library changed after its user was compiled. Each use fails when it first runs, in the platform's own words. */
public class Main {
    static class Square implements Shape {}

    static class ExtendsFinal extends NowFinal {}

    static class ExtendsInterface extends NowInterface {}

    static class ExtendsGone extends Gone {}

    static class OverridesFinal extends Lib {
        public void nowFinal() {}
    }

    static void attempt(Runnable use) {
        try {
            use.run();
        } catch (LinkageError e) {
            System.out.println(e.toString().replace(System.getProperty("user.dir") + "/", ""));
            if (e.getCause() != null) System.out.println("  because " + e.getCause().getClass().getName());
        }
    }

    public static void main(String[] args) {
        attempt(() -> new Gone());
        attempt(() -> new ExtendsGone());
        attempt(() -> Lib.removed(1, "two"));
        attempt(() -> Lib.removedField++);
        attempt(() -> Lib.nowPrivate());
        attempt(() -> Lib.nowProtected++);
        attempt(() -> Lib.nowConstant = 1);
        attempt(() -> new NowHidden());
        attempt(() -> Lib.nowInstance());
        attempt(() -> new Lib().nowStatic++);
        attempt(() -> new NowAbstract());
        attempt(() -> Lib.measure(new Square()));
        attempt(() -> new ExtendsFinal());
        attempt(() -> new ExtendsInterface());
        attempt(() -> new OverridesFinal());
    }
}
