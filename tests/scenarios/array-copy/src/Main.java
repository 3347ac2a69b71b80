// `System.arraycopy` copies overlapping ranges, stops at an element that does not fit, and says what was wrong.
import java.util.Arrays;

public class Main {
    public static void main(String[] args) {
        long[] longs = {1, 2, 3, 4};
        System.arraycopy(longs, 0, longs, 1, 3);
        String[] strings = new String[3];
        copy(new Object[] {"a", 1, "c"}, 0, strings, 0, 3);
        System.out.println(Arrays.toString(longs) + Arrays.toString(strings));
        copy(new Integer[] {1}, 0, strings, 0, 1);
        copy("text", 0, longs, 0, 0);
        copy(longs, 0, "text", 0, 0);
        copy(longs, 0, new int[4], 0, 0);
        copy(strings, 0, longs, 0, 0);
        copy(longs, -1, longs, 0, 0);
        copy(strings, 0, strings, -2, 0);
        copy(longs, 0, longs, 0, -3);
        copy(longs, 2, longs, 0, Integer.MAX_VALUE);
        copy(strings, 0, strings, 2, 2);
        try {
            Arrays.copyOf(longs, -1);
        } catch (NegativeArraySizeException e) {
            System.out.println(e);
        }
    }

    static void copy(Object source, int from, Object target, int to, int count) {
        try {
            System.arraycopy(source, from, target, to, count);
        } catch (RuntimeException e) {
            System.out.println(e);
        }
    }
}
