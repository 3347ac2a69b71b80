import java.util.Arrays;

/** Sums up what a method has done, so that two runs of it can be compared. */
public class Digest {
    private static final int DEPTH = 3;

    /** The outcome is what the method has returned or thrown. */
    static long of(Object subject, Object outcome) {
        return ((hash(subject, DEPTH) * 31 + hash(outcome, DEPTH)) * 31 + hash(Small.shared, DEPTH)) * 31 + Dice.left();
    }

    private static long hash(Object object, int depth) {
        if (object == null || depth == 0) return 0;
        long hash = object.getClass().getName().hashCode();
        if (object instanceof Small) {
            Small small = (Small) object;
            hash = (hash * 31 + small.number) * 31 + hash(small.next, depth - 1);
        }
        if (object instanceof Large) {
            Large large = (Large) object;
            hash = ((hash * 31 + large.wide) * 31 + hash(large.numbers, depth - 1)) * 31 + hash(large.any, depth - 1);
        }
        if (object instanceof Other) return (hash * 31 + ((Other) object).bits) * 31 + ((Other) object).tiny;
        if (!object.getClass().isArray()) return hash;
        if (!(object instanceof Object[])) return hash * 31 + Arrays.deepHashCode(new Object[] {object});
        Object[] elements = (Object[]) object;
        return (hash * 31 + elements.length) * 31 + (elements.length == 0 ? 0 : hash(elements[0], depth - 1));
    }
}
