// A caller does not keep alive an argument that it has no more use for, and does keep one that it has.
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;

public class Main {
    static boolean isCollectedOnceDropped(Object argument) {
        WeakReference<Object> weak = new WeakReference<>(argument);
        argument = null;
        System.gc();
        return weak.get() == null;
    }

    static void dropAndThrow(Object argument) {
        argument = null;
        System.gc();
        throw new IllegalStateException("thrown");
    }

    public static void main(String[] args) {
        System.out.println(isCollectedOnceDropped(new Object()));
        System.out.println(isCollectedOnceDropped(new URLClassLoader(new URL[0])));
        StringBuilder kept = new StringBuilder("kept");
        System.out.println(isCollectedOnceDropped(kept) + " " + kept);
        // The builder is on the operand stack, below the argument.
        System.out.println(new StringBuilder("below ").append(isCollectedOnceDropped(new int[1])));
        try {
            dropAndThrow(new Object());
        } catch (IllegalStateException caught) {
            System.gc();
            System.out.println(caught.getMessage());
        }
    }
}
