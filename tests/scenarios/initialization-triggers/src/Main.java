import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** What initialises a class and what does not, and in which order (JVMS 5.5). */
public class Main {
    static int say(String text) {
        System.out.println("  " + text);
        return 1;
    }

    static class Lazy {
        static final int CONSTANT = 7;
        static int field = say("Lazy");
    }

    static class Parent {
        static int inherited = say("Parent");
    }

    static class Child extends Parent {
        static int own = say("Child");
    }

    interface Plain {
        int FIELD = say("Plain");
    }

    interface WithDefault {
        int FIELD = say("WithDefault");

        default void method() {}
    }

    interface Below extends WithDefault {
        int FIELD = say("Below");
    }

    static class Base {
        static int first = say("Base");
        int second = say("Base's instance");
    }

    static class Derived extends Base implements Plain, Below {
        static int first = say("Derived");
        int second = say("Derived's instance");
    }

    static class Called {
        static int field = say("Called");

        static void method() {}
    }

    static class Named {
        static int field = say("Named");
    }

    static class Reflected {
        static int field = say("Reflected");
    }

    static class Egg {
        static int value = Hen.value + 1;
    }

    static class Hen {
        static int value = Egg.value + 10;
    }

    public static void main(String[] args) throws Throwable {
        System.out.println("a constant, an array, a literal, a cast, loadClass, getDeclaredField:");
        Object array = new Lazy[Lazy.CONSTANT];
        if (array instanceof Lazy) say("impossible");
        Main.class.getClassLoader().loadClass(Lazy.class.getName()).getDeclaredField("field");
        System.out.println("a parent's field, named through the child:");
        Child.inherited++;
        System.out.println("an instance:");
        new Derived();
        System.out.println("an interface's field:");
        say("is " + Below.FIELD);
        System.out.println("making a method handle:");
        MethodHandle handle = MethodHandles.lookup().findStatic(Called.class, "method", MethodType.methodType(void.class));
        System.out.println("calling it:");
        handle.invokeExact();
        System.out.println("Class.forName:");
        Class.forName("Main$Named");
        System.out.println("Field.get:");
        Reflected.class.getDeclaredField("field").get(null);
        System.out.println("a cycle, where the second class sees the first one unfinished:");
        say(Egg.value + " and " + Hen.value);
    }
}
