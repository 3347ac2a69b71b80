package libcore.io;

import clinit.Api;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteOrder;

/** Reads and writes native memory, in the host's byte order unless {@code swap} is set. */
@Api(from = 18)
public final class Memory {
    private static final Object UNSAFE;
    private static final Method GET;
    private static final Method PUT;

    static {
        try {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            Field instance = unsafe.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = instance.get(null);
            GET = unsafe.getMethod("getByte", long.class);
            PUT = unsafe.getMethod("putByte", long.class, byte.class);
        } catch (ReflectiveOperationException e) {
            throw new InternalError(e);
        }
    }

    private Memory() {}

    public static byte peekByte(long address) {
        return (Byte) call(GET, address);
    }

    public static short peekShort(long address, boolean swap) {
        return (short) peek(address, Short.BYTES, swap);
    }

    public static int peekInt(long address, boolean swap) {
        return (int) peek(address, Integer.BYTES, swap);
    }

    public static long peekLong(long address, boolean swap) {
        return peek(address, Long.BYTES, swap);
    }

    public static void pokeByte(long address, byte value) {
        call(PUT, address, value);
    }

    public static void pokeShort(long address, short value, boolean swap) {
        poke(address, value, Short.BYTES, swap);
    }

    public static void pokeInt(long address, int value, boolean swap) {
        poke(address, value, Integer.BYTES, swap);
    }

    public static void pokeLong(long address, long value, boolean swap) {
        poke(address, value, Long.BYTES, swap);
    }

    private static long peek(long address, int size, boolean swap) {
        long value = 0;
        for (int i = 0; i < size; i++) {
            value |= (peekByte(address + i) & 0xffL) << shift(i, size, swap);
        }
        return value;
    }

    private static void poke(long address, long value, int size, boolean swap) {
        for (int i = 0; i < size; i++) {
            pokeByte(address + i, (byte) (value >> shift(i, size, swap)));
        }
    }

    private static int shift(int index, int size, boolean swap) {
        boolean isLittleEndian = (ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN) != swap;
        return Byte.SIZE * (isLittleEndian ? index : size - 1 - index);
    }

    private static Object call(Method method, Object... arguments) {
        try {
            return method.invoke(UNSAFE, arguments);
        } catch (ReflectiveOperationException e) {
            throw new InternalError(e);
        }
    }
}
