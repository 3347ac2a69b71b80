package clinit.system;

/** A call of one of the framework's methods, for code that serves many of them. */
public final class Call {
    public final String owner;
    /** Without a native's mark. */
    public final String name;
    /** Null for a static method. */
    public final Object receiver;
    public final Object[] arguments;
    /** The first letter of the result's descriptor. */
    public final char result;

    private Call(String owner, String name, Object receiver, Object[] arguments, char result) {
        this.owner = owner;
        this.name = name;
        this.receiver = receiver;
        this.arguments = arguments;
        this.result = result;
    }

    public boolean returnsNothing() {
        return result == 'V';
    }

    /** The first argument of this class, or null. */
    public <T> T first(Class<T> type) {
        for (Object argument : arguments) {
            if (type.isInstance(argument)) {
                return type.cast(argument);
            }
        }
        return null;
    }

    public UnsupportedOperationException notProvided() {
        return notProvided(owner + "." + name);
    }

    public static UnsupportedOperationException notProvided(String what) {
        return new UnsupportedOperationException(what + ": clinit doesn't provide this part of Android");
    }

    /** For the runtime. Some levels return a list or a value in a holder, such as {@code ParceledListSlice}. */
    private static Object wrapResult(Object result, Class<?> holder) {
        return Members.create(holder, result);
    }
}
