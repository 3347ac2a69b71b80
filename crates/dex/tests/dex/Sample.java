package p;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.function.IntSupplier;

/** A little of everything that a dex file can hold. */
@Sample.Note(text = "a\0é😀", numbers = {-1, 128, Long.MIN_VALUE}, kind = Thread.State.NEW, type = int[].class)
public class Sample extends Exception implements Cloneable {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String text() default "";
        long[] numbers() default {};
        Thread.State kind() default Thread.State.BLOCKED;
        Class<?> type() default void.class;
    }

    static final byte A = -128;
    static final char B = '\uffff';
    static final short C = -129;
    static final float D = 1.5f;
    static final double E = Double.NaN;
    static final boolean F = true;
    static final String G = "\ud800";
    @Note volatile long counter;

    static int divide(int a, @Note int b) {
        try {
            return a / b;
        } catch (ArithmeticException e) {
            return -1;
        }
    }

    static int choose(int key) {
        switch (key) {
            case -1000: return 1;
            case 7: return 2;
            case 1000000: return 3;
        }
        switch (key) {
            case 1: return 10;
            case 2: return 20;
            case 3: return 30;
        }
        return 0;
    }

    static byte[] bytes() {
        return new byte[] {1, 2, -3, 4, 5};
    }

    synchronized IntSupplier supplier(int value) {
        return () -> value;
    }

    static String call(java.lang.invoke.MethodHandle handle) throws Throwable {
        return (String) handle.invokeExact(1L);
    }
}
