import java.util.function.IntUnaryOperator;

public class Plugin implements IntUnaryOperator {
    interface Shape {
        int corners();
    }

    /** Its initialiser uses the class through methods that other threads run too. */
    static class Table {
        static final int SIZE = 200;
        static int filled;
        static long sum;
        static boolean isDone;

        static {
            for (int i = 0; i < SIZE; i++) add(new Table(), i);
            isDone = true;
        }

        static synchronized void add(Table unused, int value) {
            filled++;
            sum += value;
        }
    }

    static class Broken {
        static int value = Integer.parseInt("not " + read());
    }

    /** `Broken`'s initialiser is the first to run this, and then fails. */
    static int read() {
        return Broken.value;
    }

    static final Shape[] SHAPES = {
        () -> 0, () -> 3, () -> 4, () -> 5, () -> 6, () -> 7, () -> 8, () -> 9, () -> 10, () -> 11, () -> 12, () -> 13,
    };

    static int cornersOf(Object shape) {
        Shape cast = (Shape) shape;
        return cast == null ? 0 : cast.corners();
    }

    @Override
    public int applyAsInt(int thread) {
        int corners = cornersOf(null);
        for (int i = 0; i < 50 * SHAPES.length; i++) corners += cornersOf(SHAPES[(i + thread) % SHAPES.length]);
        if (Table.filled != Table.SIZE || Table.sum != 19900 || !Table.isDone) throw new AssertionError("unfinished");
        try {
            return read();
        } catch (LinkageError expected) {
            return corners;
        }
    }
}
