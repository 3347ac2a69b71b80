// Switches, handlers, `finally`, casts, arrays, and the exceptions that instructions throw.
import java.util.Arrays;

public class Main {
    static long wide;
    long own;

    public static void main(String[] args) {
        for (int key : new int[] {Integer.MIN_VALUE, -1, 0, 2, 3, 1000, Integer.MAX_VALUE}) {
            System.out.println(key + ": " + dense(key) + " " + sparse(key));
        }
        System.out.println(text("Aa") + text("BB") + text("other") + " " + overridden() + " " + nested());

        Main self = new Main();
        long[] longs = {1, 2, 3};
        byte[] bytes = {127, -128};
        System.out.println(longs[1]++ + (longs[2] <<= 33) + self.own-- + (wide += 5) + " " + ++bytes[0] + " " + self.own);
        System.out.println(Arrays.deepToString(new int[2][3][]) + Arrays.deepToString(new String[1][0][4]));
        System.out.println(Arrays.toString(new double[] {1.5, -0.0}.clone()) + Arrays.toString(new char[] {'a', 0xffff}).length());

        Object strings = new String[1][1];
        System.out.println((strings instanceof Object[][]) + " " + (strings instanceof Cloneable[]) + " "
            + (strings instanceof Comparable[][]) + " " + (strings instanceof Integer[][]) + " " + ((Object) longs instanceof Object[]));

        int[] none = null;
        int minus = -args.length - 1;
        attempt(() -> System.out.println(none.length));
        attempt(() -> longs[3] = 0);
        attempt(() -> longs[minus] = 0);
        attempt(() -> System.out.println(new int[1][minus].length));
        attempt(() -> ((Object[]) strings)[0] = "a string");
        attempt(() -> System.out.println((Integer[]) strings));
        attempt(() -> { throw null; });
        attempt(() -> { synchronized (none) { wide = 0; } });
        attempt(self::notify);
        attempt(() -> { synchronized (self) { throw new IllegalStateException(); } });
        System.out.println("still locked: " + Thread.holdsLock(self));
    }

    static String dense(int key) {
        switch (key) {
            case -1: return "minus";
            case 0: case 1: return "bit";
            case 3: return "three";
            default: return "default";
        }
    }

    static String sparse(int key) {
        switch (key) {
            case Integer.MIN_VALUE: return "least";
            case 1000: return "thousand";
            case Integer.MAX_VALUE: return "most";
            default: return "default";
        }
    }

    /** The first two have one hash code. */
    static int text(String key) {
        switch (key) {
            case "Aa": return 1;
            case "BB": return 20;
            default: return 300;
        }
    }

    @SuppressWarnings("finally")
    static String overridden() {
        try {
            throw new Error();
        } finally {
            return "finally wins";
        }
    }

    static String nested() {
        StringBuilder log = new StringBuilder();
        outer:
        for (int i = 0; i < 4; i++) {
            try {
                try {
                    if (i == 0) continue;
                    if (i == 1) throw new IllegalArgumentException();
                    if (i == 2) throw new AssertionError();
                    break outer;
                } catch (IllegalStateException | IllegalArgumentException e) {
                    log.append('c');
                } finally {
                    log.append(i);
                }
            } catch (Error e) {
                log.append('E');
            }
        }
        return log.toString();
    }

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getSimpleName());
        }
    }
}
