// A lambda's class is synthetic, unknown to its loader and left out of stack traces. Some can be serialised.
import java.io.*;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.*;
import java.util.function.*;

public class Main {
    interface Task extends Supplier<Object>, Serializable {}

    interface Greeter extends Serializable {
        default String greet() {
            return "hello";
        }
    }

    static class Plain implements Greeter {}

    static Runnable idle() {
        return () -> {};
    }

    static Supplier<String> holding(long number, String text) {
        return () -> number + text;
    }

    static void describe(Task task) throws Exception {
        Method replace = task.getClass().getDeclaredMethod("writeReplace");
        replace.setAccessible(true);
        SerializedLambda form = (SerializedLambda) replace.invoke(task);
        System.out.println(form.toString().replaceAll("lambda\\$[\\w$]+", "lambda"));

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(task);
        Task copy = (Task) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        System.out.println("  " + copy.get());
    }

    public static void main(String[] args) throws Exception {
        System.out.println((idle() == idle()) + " " + (holding(1, "") == holding(1, "")));

        Class<?> type = holding(1, "").getClass();
        System.out.println(type.getName().matches("Main\\$\\$Lambda(\\$\\d+)?/\\w+") + " " + type.isSynthetic());
        System.out.println(type.getClassLoader() == Main.class.getClassLoader());
        System.out.println(type.getProtectionDomain() == Main.class.getProtectionDomain());
        System.out.println(Arrays.toString(type.getInterfaces()));
        System.out.println(Arrays.toString(type.getDeclaredFields()).replace(type.getName(), "L"));
        System.out.println(Arrays.toString(type.getDeclaredConstructors()).replace(type.getName(), "L"));
        try {
            Class.forName(type.getName());
        } catch (ClassNotFoundException e) {
            System.out.println("not found by name");
        }

        Supplier<Throwable> make = Throwable::new;
        Supplier<Throwable> outer = () -> make.get();
        for (StackTraceElement frame : outer.get().getStackTrace()) {
            System.out.println("at " + frame.getMethodName().replaceAll("\\d", ""));
        }

        double scale = args.length + 1.5;
        describe(() -> scale * 2);
        describe("text"::length);
        describe(ArrayList::new);
        describe(Collections::emptyList);
        describe(new Plain()::greet);
        try {
            new ObjectOutputStream(new ByteArrayOutputStream()).writeObject(idle());
        } catch (NotSerializableException e) {
            System.out.println("not serialisable");
        }
    }
}
