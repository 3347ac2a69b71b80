// Lambdas and method references capture values, and convert arguments and results as their interfaces ask.
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.*;

public class Main {
    interface Marker {}

    interface Named {
        default String name() {
            Supplier<String> own = () -> "named " + id();
            return own.get();
        }

        static String any() {
            return "any";
        }

        int id();
    }

    interface General<T> {
        T twice(T value);
    }

    interface Specific {
        String twice(String value);
    }

    interface Both extends General<String>, Specific {}

    interface Wide {
        double apply(byte a, char b, long c, float d, Integer e);
    }

    static class Lazy {
        static {
            System.out.println("Lazy initialised");
        }

        static int one() {
            return 1;
        }
    }

    static class Parent {
        String who() {
            return "parent";
        }
    }

    static class Child extends Parent {
        private final String secret = "secret";

        @Override
        String who() {
            return "child";
        }

        private String reveal() {
            return secret;
        }

        String all() {
            Supplier<String> up = super::who, here = this::who, hidden = this::reveal;
            return up.get() + " " + here.get() + " " + hidden.get();
        }
    }

    static double total(int a, int b, float c, double d, long e) {
        return a + b + c + d + e;
    }

    static <T> T same(T value) {
        return value;
    }

    static Runnable idle() {
        return () -> {};
    }

    static Supplier<String> capture(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
        return () -> Arrays.asList(z, b, c, s, i, j, f, d, o).toString();
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) {
        System.out.println(capture(true, (byte) -1, 'c', (short) -2, 3, -1L << 40, 1.5f, -2.5, null).get());
        System.out.println(new Child().all());
        System.out.println(((Named) () -> 7).name() + " " + ((Supplier<String>) Named::any).get());
        System.out.println(((Function<Named, String>) Named::name).apply(() -> 8));
        System.out.println(idle().getClass() == idle().getClass());

        IntSupplier lazy = Lazy::one;
        System.out.println("linked");
        System.out.println(lazy.getAsInt());

        Function<Integer, List<String>> list = ArrayList::new;
        IntFunction<int[]> array = int[]::new;
        System.out.println(list.apply(3) + " " + array.apply(2).length);

        Wide wide = Main::total;
        ToLongFunction<String> length = String::length;
        ToDoubleFunction<Character> widened = Character::charValue;
        IntUnaryOperator generic = Main::same;
        IntFunction<Object> boxed = Main::same;
        Consumer<String> dropped = Long::parseLong;
        dropped.accept("1");
        System.out.println(wide.apply((byte) 1, 'a', 3, 4, 5) + " " + length.applyAsLong("four"));
        System.out.println(widened.applyAsDouble('a') + " " + generic.applyAsInt(6) + " " + boxed.apply(7).getClass());

        Both both = text -> text + text;
        System.out.println(((General<String>) both).twice("a") + ((Specific) both).twice("b"));
        Runnable marked = (Runnable & Marker & Serializable) () -> {};
        System.out.println((marked instanceof Marker) + " " + (marked instanceof Serializable));

        try {
            ((ToLongFunction) length).applyAsLong(1);
        } catch (ClassCastException e) {
            System.out.println("the argument is cast");
        }
        try {
            wide.apply((byte) 1, 'a', 3, 4, null);
        } catch (NullPointerException e) {
            System.out.println("null is not unboxed");
        }
    }
}
