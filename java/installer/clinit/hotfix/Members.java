package clinit.hotfix;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Reaches the framework's private members. One that a device lacks is an {@link IllegalStateException}. */
final class Members {
    private Members() {}

    static Object get(Object owner, String name) {
        try {
            return field(owner, name).get(owner);
        } catch (IllegalAccessException refused) {
            throw new IllegalStateException(refused);
        }
    }

    static void set(Object owner, String name, Object value) {
        try {
            field(owner, name).set(owner, value);
        } catch (IllegalAccessException refused) {
            throw new IllegalStateException(refused);
        }
    }

    /** Null if the device lacks the field. */
    static Field find(Object owner, String name) {
        for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
            try {
                Field field = type.getDeclaredField(name);
                field.setAccessible(true);
                return field;
            } catch (NoSuchFieldException absent) {
                // A superclass may have it.
            }
        }
        return null;
    }

    static Method method(Object owner, String name, Class<?>... parameters) {
        try {
            Method method = owner.getClass().getDeclaredMethod(name, parameters);
            method.setAccessible(true);
            return method;
        } catch (NoSuchMethodException absent) {
            throw new IllegalStateException(absent);
        }
    }

    /** What the method throws goes on as it is. */
    static Object call(Method method, Object owner, Object... arguments) {
        try {
            return method.invoke(owner, arguments);
        } catch (IllegalAccessException refused) {
            throw new IllegalStateException(refused);
        } catch (InvocationTargetException wrapper) {
            Throwable thrown = wrapper.getCause();
            if (thrown instanceof Error) {
                throw (Error) thrown;
            }
            throw thrown instanceof RuntimeException ? (RuntimeException) thrown : new IllegalStateException(thrown);
        }
    }

    private static Field field(Object owner, String name) {
        Field field = find(owner, name);
        if (field == null) {
            throw new IllegalStateException("this device's " + owner.getClass().getName() + " has no field " + name);
        }
        return field;
    }
}
