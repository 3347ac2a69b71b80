package clinit.system.os;

import clinit.system.Implements;

/** {@code libcore.io.Memory}: native memory by its address. */
@Implements("libcore.io.Memory")
final class MemoryNatives {
    private MemoryNatives() {}

    static byte peekByte(long address) {
        return (byte) peek(address, 1);
    }

    static short peekShort(long address) {
        return (short) peek(address, 2);
    }

    static int peekInt(long address) {
        return (int) peek(address, 4);
    }

    static long peekLong(long address) {
        return peek(address, 8);
    }

    static void pokeByte(long address, byte value) {
        poke(address, value, 1);
    }

    static void pokeShort(long address, short value) {
        poke(address, value, 2);
    }

    static void pokeInt(long address, int value) {
        poke(address, value, 4);
    }

    static void pokeLong(long address, long value) {
        poke(address, value, 8);
    }

    static void peekByteArray(long address, byte[] into, int offset, int length) {
        Kernel.copy(into, offset, address, length, false);
    }

    static void pokeByteArray(long address, byte[] from, int offset, int length) {
        Kernel.copy(from, offset, address, length, true);
    }

    /** Both hosts are little-endian, so a number's low bytes come first. */
    private static long peek(long address, int size) {
        long[] value = {0};
        Kernel.copy(value, 0, address, size, false);
        return value[0];
    }

    private static void poke(long address, long value, int size) {
        Kernel.copy(new long[] {value}, 0, address, size, true);
    }
}
