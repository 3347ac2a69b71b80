// Method handles find members of every kind, adapt and combine them, and check types and access.
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.util.*;

public class Main {
    interface Shape {
        default String name() {
            return "shape";
        }
    }

    static class Base implements Shape {
        static long total;
        int size = 1;

        String who() {
            return "base";
        }
    }

    static class Derived extends Base {
        static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

        @Override
        String who() {
            return "derived";
        }
    }

    static class Lazy {
        static {
            System.out.println("Lazy initialised");
        }

        static int one() {
            return 1;
        }
    }

    interface Attempt {
        void run() throws Throwable;
    }

    static void fails(Attempt attempt) {
        try {
            attempt.run();
            System.out.println("no failure");
        } catch (Throwable e) {
            System.out.println(e.getClass().getName());
        }
    }

    static double mix(byte a, long b, String c, double d, char e) {
        return a + b + c.length() + d + e;
    }

    static String caller() {
        return new Throwable().getStackTrace()[1].getMethodName();
    }

    static void direct(MethodHandles.Lookup lookup) throws Throwable {
        MethodType text = methodType(String.class);
        Base base = (Base) lookup.findConstructor(Base.class, methodType(void.class)).invokeExact();
        System.out.println((String) lookup.findVirtual(Base.class, "who", text).invokeExact((Base) new Derived()));
        System.out.println(Derived.LOOKUP.findSpecial(Base.class, "who", text, Derived.class).invoke(new Derived()));
        System.out.println(lookup.findVirtual(Shape.class, "name", text).invoke(base));
        System.out.println(lookup.findVirtual(Base.class, "name", text).invoke(base));
        System.out.println(lookup.findVirtual(List.class, "toString", text).invoke(Arrays.asList(1, 2)));
        System.out.println(lookup.unreflect(Main.class.getDeclaredMethod("caller")).invoke());

        lookup.findSetter(Base.class, "size", int.class).invokeExact(base, 5);
        lookup.findStaticSetter(Base.class, "total", long.class).invokeExact(1L << 40);
        System.out.println(lookup.unreflectGetter(Base.class.getDeclaredField("size")).invoke(base) + " " + Base.total);

        MethodHandle one = lookup.findStatic(Lazy.class, "one", methodType(int.class));
        System.out.println("found " + lookup.revealDirect(one).getName());
        System.out.println((int) one.invokeExact());
    }

    static void combined(MethodHandles.Lookup lookup) throws Throwable {
        MethodType type = methodType(double.class, byte.class, long.class, String.class, double.class, char.class);
        MethodHandle mix = lookup.findStatic(Main.class, "mix", type);
        System.out.println((double) mix.invokeExact((byte) -1, 1L << 33, "abc", 0.5, 'a'));
        System.out.println(MethodHandles.insertArguments(mix, 1, 2L, "").invokeWithArguments((byte) 1, 1, 'b'));

        MethodHandle parse = lookup.findStatic(Integer.class, "parseInt", methodType(int.class, String.class));
        MethodHandle fallback = MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, Exception.class);
        MethodHandle safe = MethodHandles.catchException(parse, NumberFormatException.class, fallback);
        System.out.println((int) safe.invokeExact("12") + " " + (int) safe.invokeExact("twelve"));

        MutableCallSite site = new MutableCallSite(MethodHandles.constant(String.class, "before"));
        MethodHandle current = site.dynamicInvoker();
        System.out.println((String) current.invokeExact());
        site.setTarget(MethodHandles.constant(String.class, "after"));
        System.out.println((String) current.invokeExact());
    }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        direct(lookup);
        combined(lookup);

        MethodHandle length = lookup.findVirtual(String.class, "length", methodType(int.class));
        fails(() -> length.invokeExact("wrong result type"));
        fails(() -> length.invoke(new Object()));
        fails(() -> length.invoke(null));
        fails(() -> lookup.findVirtual(String.class, "missing", methodType(int.class)));
        fails(() -> lookup.findStatic(String.class, "length", methodType(int.class)));
        fails(() -> lookup.findGetter(Base.class, "missing", int.class));
        fails(() -> MethodHandles.publicLookup().findStatic(Main.class, "caller", methodType(String.class)));
    }
}
