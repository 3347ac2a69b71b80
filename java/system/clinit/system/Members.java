package clinit.system;

/**
 * The framework's hidden members, by their names alone, since their signatures differ from level to level.
 *
 * <p>A holder is an object, or a class for its static members. Each argument goes to the next parameter that can take it,
 * the other parameters are zero, and of the overloads that fit the shortest is taken.
 */
public final class Members {
    private Members() {}

    public static native boolean has(Object holder, String name);

    @SuppressWarnings("unchecked")
    public static <T> T get(Object holder, String field) {
        return (T) read(holder, field);
    }

    /** The field may be final. */
    public static native void set(Object holder, String field, Object value);

    /** For a field that only some levels have. */
    public static void setIfPresent(Object holder, String field, Object value) {
        if (has(holder, field)) {
            set(holder, field, value);
        }
    }

    @SuppressWarnings("unchecked")
    public static <T> T call(Object holder, String method, Object... arguments) {
        return (T) invoke(holder, method, arguments);
    }

    @SuppressWarnings("unchecked")
    public static <T> T create(Class<?> type, Object... arguments) {
        return (T) instantiate(type, arguments);
    }

    public static <T> T create(String className, Object... arguments) {
        return create(type(className), arguments);
    }

    public static Class<?> type(String className) {
        try {
            return Class.forName(className);
        } catch (ClassNotFoundException miss) {
            throw new NoClassDefFoundError(className);
        }
    }

    private static native Object read(Object holder, String field);

    private static native Object invoke(Object holder, String method, Object[] arguments);

    private static native Object instantiate(Class<?> type, Object[] arguments);
}
