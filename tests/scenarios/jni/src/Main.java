// JNI: a library's functions are found by name or registered, and reach back into Java through the function table.

import java.io.File;
import java.nio.ByteBuffer;
import java.util.Arrays;

public class Main {
    static long counter = 40;
    float ratio = 1.5f;
    String label = "old";

    static native String every_type(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text,
            double d2, double d3, double d4, double d5, double d6, double d7, float f8, int last);
    static native int overloaded(int value);
    static native int overloaded(int[] values);
    static native float registered(float value);
    static native void absent(int value);
    native void changeFields();
    static native String reverse(String text);
    static native void changeArray(int[] values);
    static native String rethrow(Runnable failing);
    static native Object construct();
    static native ByteBuffer shout(ByteBuffer direct);
    static native int makeGarbage(int count);
    static native void onOwnThread(Runnable task);

    static String describe(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text,
            double d2, double d3, double d4, double d5, double d6, double d7, float f8, int last) {
        return Arrays.asList(z, b, c, s, i, j, f, d, text, d2, d3, d4, d5, d6, d7, f8, last).toString();
    }

    public static void main(String[] args) {
        System.load(new File("libnative.so").getAbsolutePath());
        System.out.println(every_type(true, (byte) -2, 'é', (short) -3, -4, 1L << 40, 0.5f, 0.25, "text", 2, 3, 4, 5, 6, 7, 8, 9));
        System.out.println(overloaded(20) + " " + overloaded(new int[3]) + " " + registered(3));
        Main main = new Main();
        main.changeFields();
        System.out.println(counter + " " + main.ratio + " " + main.label + " " + reverse("größe\u20ac"));
        int[] values = {1, 2, 3, 4};
        try {
            changeArray(values);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(Arrays.toString(values) + " and out of bounds");
        }
        try {
            rethrow(() -> { throw new IllegalStateException("from Java"); });
        } catch (IllegalArgumentException e) {
            System.out.println(e);
        }
        System.out.println(construct());
        ByteBuffer view = shout(ByteBuffer.allocateDirect(3).put("abc".getBytes()));
        System.out.println(view.capacity() + " " + (char) view.get(0));
        System.out.println(makeGarbage(64));
        onOwnThread(() -> System.out.println("on " + Thread.currentThread().getName() + ", " + overloaded(1)));
        try {
            absent(1);
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e.getMessage().contains("Main.absent"));
        }
    }
}
