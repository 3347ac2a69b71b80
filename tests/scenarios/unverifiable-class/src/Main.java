/**
 * Verification comes before a class's first use, and looks at all its methods. HotSpot loads the classes that it must
 * compare, and fails if one is missing. ART rejects only what it can prove wrong.
 */
public class Main {
    static class Mismatched {
        static void innocent() {}

        static Animal guilty() {
            return new Robot();
        }
    }

    static class Heir extends Mismatched {}

    static class NeedsMissing {
        static void innocent() {}

        static Animal guilty() {
            return new Dodo();
        }
    }

    static class Dodo extends Animal {}

    static void attempt(String what, Runnable use) {
        try {
            use.run();
            System.out.println(what + ": runs");
        } catch (LinkageError e) {
            System.out.println(what + ": " + e.toString().split("\n| \\(declaration")[0]);
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("loaded " + Class.forName("Main$Mismatched", false, Main.class.getClassLoader()));
        attempt("a sound method beside a wrong one", () -> Mismatched.innocent());
        attempt("again", () -> Mismatched.innocent());
        attempt("a subclass", () -> new Heir());
        attempt("a sound method beside one that needs a missing class", () -> NeedsMissing.innocent());
        attempt("the method that needs it", () -> NeedsMissing.guilty());
    }
}
