import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Callable;

/** The JDK methods that the VM takes short cuts through give the JDK's own answers, at the edges too. */
public class Main {
    static final String[] TEXTS = {"", "a", "abcabc", "caf\u00e9", "\u4e16\u754cabc", "\ud83d\ude00a", "\0", "abd"};
    static final int[] PLACES = {Integer.MIN_VALUE, -1, 0, 1, 3, 6, 7, Integer.MAX_VALUE};

    static int digest;

    /** Folds a result, or the kind of what was thrown, into the digest. */
    static void note(Callable<Object> call) {
        Object outcome;
        try {
            outcome = call.call();
        } catch (IndexOutOfBoundsException e) {
            outcome = "bounds";
        } catch (Exception e) {
            outcome = e.getClass().getName();
        }
        for (char c : Arrays.deepToString(new Object[] {outcome}).toCharArray()) digest = digest * 33 ^ c;
    }

    static void report(String what) {
        System.out.println(what + " " + Integer.toHexString(digest));
        digest = 0;
    }

    public static void main(String[] args) {
        strings();
        builders();
        arrays();
        numbers();
        objects();
    }

    static void strings() {
        for (String a : TEXTS) {
            note(() -> a.length() + " " + a.isEmpty() + " " + a.hashCode() + " " + a.equals(null) + " " + a.equals(1));
            note(() -> a.getBytes(StandardCharsets.UTF_8));
            note(() -> new String(a.toCharArray()).equals(a));
            note(() -> a.compareTo(null));
            for (String b : TEXTS) {
                note(() -> a.equals(b) + " " + a.compareTo(b) + " " + a.indexOf(b) + " " + a.startsWith(b) + " " + a.endsWith(b));
            }
            for (int c : new int[] {-1, 0, 'a', 'c', 0xe9, 0x161, 0x754c, 0xde00, 0x1f600}) {
                note(() -> a.indexOf(c) + " " + a.lastIndexOf(c) + " " + a.indexOf(c, 1) + " " + a.indexOf(c, -5) + " " + a.indexOf(c, 99));
            }
            for (int from : PLACES) {
                note(() -> (int) a.charAt(from));
                for (int to : PLACES) note(() -> a.substring(from, to));
            }
        }
        report("strings");
    }

    static void builders() {
        for (String first : TEXTS) {
            StringBuilder builder = new StringBuilder(2);
            for (String next : new String[] {first, null, "0123456789", first}) {
                note(() -> builder.append(next).append('\u00ff').toString());
            }
            note(() -> builder.append('\u0100').append("x").toString());
        }
        report("builders");
    }

    static void arrays() {
        for (int from : PLACES) {
            for (int to : new int[] {-1, 0, 1, 3, 4, 7}) {
                if (from == Integer.MIN_VALUE) continue;
                note(() -> Arrays.copyOfRange(new int[] {1, 2, 3}, from, to));
                note(() -> Arrays.copyOfRange(new String[] {"a", "b", "c"}, from, to).getClass());
                note(() -> {
                    char[] chars = "abcd".toCharArray();
                    Arrays.fill(chars, from, to, 'z');
                    return chars;
                });
            }
        }
        note(() -> Arrays.copyOf(new long[] {1, -2}, 3));
        note(() -> Arrays.copyOf(new byte[1], -1));
        note(() -> Arrays.equals(new char[] {'a'}, new char[] {'a', 0}) + " " + Arrays.equals((int[]) null, null));
        note(() -> {
            Object[] strings = new String[1];
            Arrays.fill(strings, 1);
            return strings;
        });
        report("arrays");
    }

    static void numbers() {
        for (int a : PLACES) {
            note(() -> Math.abs(a) + " " + Integer.numberOfLeadingZeros(a) + " " + Long.numberOfTrailingZeros(a));
            for (int b : PLACES) note(() -> Math.min(a, b) + " " + Long.rotateLeft(a, b) + " " + Math.addExact(a, b));
        }
        double[] doubles = {Double.NaN, Double.NEGATIVE_INFINITY, -1, -0.0, 0, 1, 4, Double.POSITIVE_INFINITY};
        for (double a : doubles) {
            note(() -> Math.sqrt(a) + " " + Math.floor(a / 8) + " " + Math.ceil(a / 8) + " " + Math.abs(a));
            for (double b : doubles) note(() -> Math.pow(a, b));
        }
        BigInteger modulus = BigInteger.ONE.shiftLeft(521).subtract(BigInteger.ONE);
        note(() -> BigInteger.valueOf(3).pow(700).modPow(BigInteger.valueOf(65537), modulus));
        report("numbers");
    }

    static void objects() {
        for (Object object : new Object[] {null, "a", 1, new int[0]}) {
            note(() -> Objects.requireNonNull(object).getClass());
            for (Class<?> type : new Class<?>[] {Object.class, Comparable.class, int.class, int[].class}) {
                note(() -> type.isInstance(object) + " " + (type.cast(object) == object));
                note(() -> type.isAssignableFrom(object == null ? null : object.getClass()));
            }
        }
        System.out.println(System.identityHashCode(null));
        report("objects");
    }
}
