// A record's equals, hashCode and toString are linked at run time, from its fields.
import java.util.List;

public class Main {
    record Empty() {}

    record All(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text) {}

    record Pair<T>(T left, T right) {}

    record Measure(double value) {}

    record Loud(String name) {
        @Override
        public boolean equals(Object other) {
            System.out.println("comparing " + name);
            return true;
        }
    }

    static All all(long j, String text) {
        return new All(true, (byte) -1, '\uffff', (short) -2, 3, j, -0f, 2.5, text);
    }

    public static void main(String[] args) {
        for (Object value : List.of(new Empty(), all(-1L << 40, null), new Pair<>(new Pair<>(1, "a"), List.of(2)))) {
            System.out.println(value.toString().replace('\uffff', '?') + " " + value.hashCode());
        }
        System.out.println(all(1, "a").equals(all(1, new String("a"))) + " " + all(1, "a").equals(all(1L << 32 | 1, "a")));
        System.out.println(all(1, null).equals(all(1, "a")) + " " + all(1, "a").equals(all(1, null)));
        System.out.println(new Empty().equals(new Empty()) + " " + new Empty().equals(null) + " " + new Empty().equals(""));

        Measure nan = new Measure(Double.NaN), otherNan = new Measure(Double.longBitsToDouble(-1L));
        System.out.println(nan.equals(otherNan) + " " + otherNan.hashCode() + " " + new Measure(0.0).equals(new Measure(-0.0)));

        System.out.println(new Pair<>(new Loud("left"), new Loud("right")).equals(new Pair<>(null, null)));
    }
}
