package clinit.system;

import java.util.ArrayDeque;
import java.util.Arrays;

/** The objects that the framework holds by number, where a device's natives would give it a pointer. */
public final class Handles {
    /** Zero is the null pointer. */
    private static Object[] objects = new Object[1024];
    private static int used = 1;
    private static final ArrayDeque<Integer> FREE = new ArrayDeque<>();

    private Handles() {}

    public static synchronized long add(Object object) {
        int handle = FREE.isEmpty() ? used++ : FREE.remove();
        if (handle == objects.length) {
            objects = Arrays.copyOf(objects, 2 * handle);
        }
        objects[handle] = object;
        return handle;
    }

    /** Null for the null pointer. */
    @SuppressWarnings("unchecked")
    public static <T> T get(long handle) {
        return (T) objects[(int) handle];
    }

    public static synchronized void free(long handle) {
        if (objects[(int) handle] != null) {
            objects[(int) handle] = null;
            FREE.add((int) handle);
        }
    }
}
