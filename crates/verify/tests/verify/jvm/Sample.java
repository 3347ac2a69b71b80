import java.io.IOException;
import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;

/** Uses every kind of instruction and frame, and nothing that a class file of version 49 can't hold. */
public class Sample extends AbstractList<Number> implements Serializable, Cloneable {
    static final long BIG = 1L << 40;
    static final String WORD = "wörd";
    @Deprecated private static double total;
    private Number[] numbers;
    private int count;

    Sample(boolean large) {
        this(large ? new Number[100] : new Integer[1]);
    }

    Sample(Number[] numbers) {
        this.numbers = numbers;
    }

    @Override
    public Number get(int index) {
        return index < count ? numbers[index] : index == count ? (Number) Long.valueOf(BIG) : (Number) Float.valueOf(2.5f);
    }

    @Override
    public int size() {
        modCount++;
        return count++ + super.indexOf(WORD);
    }

    static double arithmetic(int i, long l, float f, double d) {
        for (short s = (short) i; s < 300 && l != 0; s += (byte) f, i += 1000) {
            l = l << s ^ (long) d % -l;
            f = f > d ? (char) l : f / i;
        }
        return total = total * d + f;
    }

    static long arrays(byte[] b, char[] c, boolean[] z, double[][] d) {
        long[][] grid = new long[b.length][c[0]];
        float[] f = {z[0] ? 1 : 2};
        Object[] rows = d.clone();
        rows[0] = rows[1] instanceof short[] ? new int[3] : (Serializable) f;
        d[0][1] = d[1][0] += b[0]++;
        return grid[0][0]++;
    }

    String choose(int key) {
        switch (key) {
            case 1: return null;
            case 2: case 3: key = -key; break;
            default: return new String(key > 9 ? WORD : Sample.class.getName());
        }
        switch (key) {
            case -200: case 7000: throw new IllegalStateException();
        }
        return toString();
    }

    List<Number> guarded(List<Number> other, Appendable out) throws IOException, CloneNotSupportedException {
        AbstractList<Number> copy = other == this ? new ArrayList<Number>(other) : new LinkedList<Number>();
        try {
            synchronized (copy) {
                copy.add(other.get(0));
            }
            return ((Sample) clone()).count > 0 ? copy : this;
        } catch (IndexOutOfBoundsException e) {
            throw new IOException(e);
        } finally {
            out.append('.');
        }
    }

    public class Inner extends ClassLoader {
        Object task = new Runnable() {
            public void run() {
                System.out.println(getPackages().length);
            }
        };
    }

    public interface Source {
        int LIMIT = 3;

        char next(int... weights) throws IOException;
    }
}
