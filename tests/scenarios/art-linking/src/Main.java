// Where ART links otherwise than the JVM. `src2` changes the types in `Types.java` under this code.

import dalvik.system.DexFile;

public class Main {
    static Widget widget;

    /** In a class of its own, since it fails verification. */
    static class Caller {
        static void call(Stranger stranger) {
            Partial partial = stranger;
            partial.finish();
        }
    }

    static class Forgetful extends ClassLoader {
        @Override
        public Class<?> loadClass(String name) {
            return null;
        }
    }

    interface Step {
        Object run() throws Exception;
    }

    static void show(String what, Step step) {
        try {
            System.out.println(what + ": " + step.run());
        } catch (Throwable e) {
            System.out.println(what + ": " + e.toString().replaceAll("(?s) \\(declaration.*|: void .*", ""));
        }
    }

    static Object copy(Copyable copyable) throws Exception {
        return copyable.clone();
    }

    static Object store() {
        widget = new Button();
        return "stored";
    }

    public static void main(String[] args) {
        show("a default method beats a superclass's private one", () -> new Child().greet());
        show("Object's protected method through an interface", () -> copy(null));
        show("a receiver that lacks an inherited abstract method", () -> Class.forName("Main$Caller"));
        show("a store into a field whose type is missing", Main::store);
        show("a loader that returns null", () -> new DexFile("src.dex").loadClass("Child", new Forgetful()));
        show("a field that is not declared", () -> Child.class.getDeclaredField("age"));
    }
}
