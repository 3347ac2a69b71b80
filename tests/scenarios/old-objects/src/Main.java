// A new object that only an old one refers to survives collections, however it was stored.
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;

public class Main {
    static Object inStatic;
    static volatile Object inVolatileStatic, garbage;
    Object inField, byReflection;
    volatile Object inVolatile;

    static Object fresh(String text) {
        return new StringBuilder(text);
    }

    public static void main(String[] args) throws Exception {
        Main holder = new Main();
        Object[] large = new Object[100_000], filled = new Object[3];
        AtomicReference<Object> swapped = new AtomicReference<>();
        AtomicReferenceArray<Object> ordered = new AtomicReferenceArray<>(1);
        System.gc();

        inStatic = fresh("static");
        inVolatileStatic = fresh("volatile static");
        holder.inField = fresh("field");
        holder.inVolatile = fresh("volatile");
        Main.class.getDeclaredField("byReflection").set(holder, fresh("reflected"));
        large[20_000] = fresh("element");
        System.arraycopy(new Object[] {fresh("copied")}, 0, large, 40_000, 1);
        Array.set(large, 99_999, fresh("last"));
        Arrays.fill(filled, fresh("filled"));
        swapped.compareAndSet(null, fresh("swapped"));
        ordered.lazySet(0, fresh("ordered"));
        for (int i = 0; i < 1_000_000; i++) garbage = new int[i % 16];

        System.out.println(Arrays.asList(inStatic, inVolatileStatic, holder.inField, holder.inVolatile, holder.byReflection));
        System.out.println(Arrays.asList(large[20_000], large[40_000], large[99_999], filled[2], swapped.get(), ordered.get(0)));
    }
}
