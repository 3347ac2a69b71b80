// Variable handles read, write and atomically update fields, array elements and views of bytes.
import java.lang.invoke.*;
import java.nio.ByteOrder;
import java.util.Arrays;

public class Main {
    static long total;
    volatile int count;
    boolean flag;
    byte small;
    double ratio;
    CharSequence text = "old";
    final int fixed = 1;

    static void fails(Runnable attempt) {
        try {
            attempt.run();
            System.out.println("no failure");
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Main main = new Main();

        VarHandle count = lookup.findVarHandle(Main.class, "count", int.class);
        System.out.println(count.compareAndSet(main, 0, 5) + " " + count.compareAndSet(main, 0, 6));
        System.out.println((int) count.getAndAdd(main, 2) + " " + (int) count.getAndBitwiseOr(main, 8) + " " + main.count);
        count.setRelease(main, (short) 3);
        count.getAndSet(main, 4);
        System.out.println((long) count.getAcquire(main) + " " + count.get(main));

        VarHandle text = lookup.findVarHandle(Main.class, "text", CharSequence.class);
        System.out.println(text.compareAndExchange(main, "old", "new") + " " + (String) text.getVolatile(main));

        lookup.findVarHandle(Main.class, "flag", boolean.class).compareAndSet(main, false, true);
        lookup.findVarHandle(Main.class, "small", byte.class).getAndAdd(main, (byte) -3);
        lookup.findVarHandle(Main.class, "ratio", double.class).compareAndSet(main, 0.0, 0.5);
        lookup.findStaticVarHandle(Main.class, "total", long.class).getAndAdd(1L << 40);
        System.out.println(main.flag + " " + main.small + " " + main.ratio + " " + total);

        VarHandle elements = MethodHandles.arrayElementVarHandle(Object[].class);
        Object[] strings = new String[2];
        System.out.println(elements.compareAndSet(strings, 1, null, "set") + " " + Arrays.toString(strings));

        VarHandle ints = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        byte[] bytes = new byte[6];
        ints.set(bytes, 1, 0x01020304);
        System.out.println(Arrays.toString(bytes) + " " + (int) ints.get(bytes, 2));
        System.out.println(count.toMethodHandle(VarHandle.AccessMode.GET).invoke(main));

        VarHandle fixed = lookup.findVarHandle(Main.class, "fixed", int.class);
        fails(() -> fixed.set(main, 2));
        fails(() -> count.set(main, 1L));
        fails(() -> count.withInvokeExactBehavior().set(main, (short) 1));
        fails(() -> count.set((Main) null, 1));
        fails(() -> count.set((Object) "not a Main", 1));
        fails(() -> text.set(main, new Object()));
        fails(() -> text.getAndAdd(main, "x"));
        fails(() -> System.out.println((StringBuilder) text.get(main)));
        fails(() -> elements.set(strings, 2, ""));
        fails(() -> elements.set(strings, 0, (Object) 1));
        fails(() -> ints.set(bytes, 3, 0));
    }
}
