// Every operator and conversion, on the values at the edges of each type. Each line is a digest of all pairs.
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;

public class Main {
    static final int[] INTS = {0, 1, -1, 2, 7, -7, 31, 32, 33, 127, 128, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONGS = {0, 1, -1, 7, -7, 63, 64, 65, 1L << 32, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] DOUBLES = {
        0.0, -0.0, 1, -1.5, 0.1, 5.5, 3e9, -3e9, 1e19, 1e300, Double.MIN_VALUE, 1 / 0.0, -1 / 0.0, Double.NaN,
    };

    public static void main(String[] args) {
        ints("+ - *", (a, b) -> (a + b) * 3 + (a - b) * 5 + a * b + -a);
        ints("/", (a, b) -> a / b);
        ints("%", (a, b) -> a % b);
        ints("& | ^ ~", (a, b) -> (a & b) * 3 + (a | b) * 5 + (a ^ b) * 7 + ~a);
        ints("shifts", (a, b) -> (a << b) * 3 + (a >> b) * 5 + (a >>> b));
        ints("literals", (a, b) -> (a + 100) * -3 + (1000 - a) + a / -1 + a % 7 + a / 300 + (a & 0x7ff) + (a >>> 33));
        ints("comparisons", (a, b) -> bits(a < b, a <= b, a == b, a != b, a >= b, a > b, a < 0, a >= 0, b > 0, b <= 0));
        ints("narrowing", (a, b) -> (byte) a * 3 + (char) a * 5 + (short) b);
        longs("+ - *", (a, b) -> (a + b) * 3 + (a - b) * 5 + a * b + -a);
        longs("/", (a, b) -> a / b);
        longs("%", (a, b) -> a % b);
        longs("& | ^ ~", (a, b) -> (a & b) * 3 + (a | b) * 5 + (a ^ b) * 7 + ~a);
        longs("shifts", (a, b) -> (a << b) * 3 + (a >> b) * 5 + (a >>> b));
        longs("comparisons", (a, b) -> bits(a < b, a <= b, a == b, a != b, a >= b, a > b));
        longs("conversions", (a, b) -> (int) a + Double.doubleToLongBits(a) + Float.floatToIntBits(b));
        doubles("+", (a, b) -> a + b);
        doubles("-", (a, b) -> -a - b);
        doubles("*", (a, b) -> a * b);
        doubles("/", (a, b) -> a / b);
        doubles("%", (a, b) -> a % b);
        doubles("comparisons", (a, b) -> bits(a < b, a <= b, a == b, a != b, a >= b, a > b, !(a < b), !(a > b)));
        doubles("to integers", (a, b) -> (int) a + (double) (long) b);
        doubles("as floats, + -", (a, b) -> (float) a + (float) b - -(float) a);
        doubles("as floats, * /", (a, b) -> (float) a * (float) a / (float) b);
        doubles("as floats, %", (a, b) -> (float) a % (float) b);
        doubles("as floats, compared", (a, b) -> bits((float) a < (float) b, (float) a > (float) b, (float) a == (float) b));
        doubles("as floats, to integers", (a, b) -> (int) (float) a + (double) (long) (float) b);
    }

    static int bits(boolean... flags) {
        int bits = 0;
        for (boolean flag : flags) bits = bits * 2 + (flag ? 1 : 0);
        return bits;
    }

    static void ints(String name, IntBinaryOperator operator) {
        long[] values = new long[INTS.length];
        for (int i = 0; i < values.length; i++) values[i] = INTS[i];
        digest("int " + name, values, (a, b) -> operator.applyAsInt((int) a, (int) b));
    }

    static void longs(String name, LongBinaryOperator operator) {
        digest("long " + name, LONGS, operator);
    }

    static void doubles(String name, DoubleBinaryOperator operator) {
        long[] values = new long[DOUBLES.length];
        for (int i = 0; i < values.length; i++) values[i] = Double.doubleToLongBits(DOUBLES[i]);
        digest("double " + name, values, (a, b) ->
            Double.doubleToLongBits(operator.applyAsDouble(Double.longBitsToDouble(a), Double.longBitsToDouble(b))));
    }

    static void digest(String name, long[] values, LongBinaryOperator operator) {
        long digest = 0;
        int refused = 0;
        for (long a : values) {
            for (long b : values) {
                try {
                    digest = Long.rotateLeft(digest, 7) * 31 + operator.applyAsLong(a, b);
                } catch (ArithmeticException e) {
                    refused++;
                }
            }
        }
        System.out.println(name + ": " + Long.toHexString(digest) + (refused > 0 ? ", " + refused + " refused" : ""));
    }
}
