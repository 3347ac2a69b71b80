// Running out of heap is an error that a program can catch and go on from. Soft references are given up first.
import java.lang.ref.SoftReference;

public class Main {
    static Object[] chain;

    public static void main(String[] args) {
        System.out.println("at most 16 MB: " + (Runtime.getRuntime().maxMemory() <= 16 << 20));
        SoftReference<byte[]> soft = new SoftReference<>(new byte[1 << 20]);
        for (int size : new int[] {1 << 18, 200}) {
            try {
                while (true) chain = new Object[] {chain, new byte[size]};
            } catch (OutOfMemoryError e) {
                chain = null;
                System.out.println("caught with blocks of " + size + ", soft reference: " + soft.get());
            }
        }
        try {
            chain = new Object[Integer.MAX_VALUE];
        } catch (OutOfMemoryError e) {
            System.out.println("too long an array");
        }
        long total = 0;
        for (int i = 0; i < 200; i++) total += new byte[1 << 20].length;
        System.out.println("garbage does not count: " + (total >> 20));
    }
}
