// Reflection on classes, members and arrays, with the checks and conversions of each call.
import java.lang.reflect.*;
import java.util.*;

public class Main {
    interface Task { Object run() throws Exception; }

    protected abstract static class Shape implements Cloneable {
        static final String KIND = "shape";
        private volatile long size = 3;

        protected synchronized double scale(double by, int... more) throws java.io.IOException { return size * by; }

        public String name() { return "shape"; }

        static void fail() { throw new IllegalStateException(); }
    }

    static class Square extends Shape {
        Square(short side) {}

        @Override public String name() { return "square"; }
    }

    enum Colour { RED { }, GREEN }

    public static void main(String[] args) throws Exception {
        class Local {}
        Class<?>[] classes = {Shape.class, Local.class, Colour.RED.getClass(), Shape[][].class, int.class, Map.Entry.class};
        for (Class<?> c : classes) {
            System.out.println(c.getName() + " '" + c.getSimpleName() + "' " + c.getCanonicalName() + " extends " + c.getSuperclass()
                + " " + Arrays.toString(c.getInterfaces()) + " in " + c.getEnclosingClass() + " " + c.getComponentType());
        }
        System.out.println(Modifier.toString(Shape.class.getModifiers()) + "; " + Modifier.toString(Shape[].class.getModifiers()));
        System.out.println(Local.class.getEnclosingMethod());
        list(Main.class.getDeclaredClasses());
        list(Shape.class.getDeclaredFields());
        list(Shape.class.getDeclaredMethods());

        Constructor<Square> constructor = Square.class.getDeclaredConstructor(short.class);
        Square square = constructor.newInstance((byte) 1);
        Method scale = Shape.class.getDeclaredMethod("scale", double.class, int[].class);
        Field size = Shape.class.getDeclaredField("size");
        size.setAccessible(true);
        size.setInt(square, 4);
        attempt(() -> scale.invoke(square, 'a', null));
        attempt(() -> Shape.class.getMethod("name").invoke(square));
        attempt(() -> Shape.class.getDeclaredField("KIND").get(null));
        attempt(() -> scale.invoke(square, true, null));
        attempt(() -> scale.invoke(square, null, null));
        attempt(() -> scale.invoke(square));
        attempt(() -> scale.invoke("no shape", 1, null));
        attempt(() -> scale.invoke(null, 1, null));
        attempt(() -> constructor.newInstance(1));
        attempt(() -> Shape.class.getDeclaredMethod("fail").invoke(null));
        attempt(() -> Shape.class.getDeclaredConstructor().newInstance());
        attempt(() -> Object.class.getDeclaredMethod("clone").invoke(new Object()));

        Object grid = Array.newInstance(long.class, 2, 3);
        Array.setChar(Array.get(grid, 1), 2, 'a');
        attempt(() -> Arrays.deepToString((Object[]) grid) + Array.getDouble(Array.get(grid, 1), 2));
        attempt(() -> Array.getInt(Array.get(grid, 1), 2));
        attempt(() -> Array.get(grid, 2));
        attempt(() -> Array.getLength("no array"));
        attempt(() -> Array.newInstance(void.class, 1));
        for (String name : new String[] {"[[LMain$Square;", "[I", "int", "java/lang/String", "[V", "[LNone;", ""}) {
            attempt(() -> Class.forName(name));
        }
    }

    static void list(Object[] items) {
        Arrays.stream(items).map(String::valueOf).sorted().forEach(System.out::println);
    }

    static void attempt(Task task) {
        try {
            System.out.println(task.run());
        } catch (InvocationTargetException e) {
            System.out.println("the target threw " + e.getCause());
        } catch (Exception e) {
            System.out.println(e.getClass().getSimpleName());
        }
    }
}
