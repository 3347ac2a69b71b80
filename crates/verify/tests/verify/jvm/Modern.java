import java.util.function.Supplier;

/** Has the constants and attributes that came after version 50. */
public sealed interface Modern {
    default Supplier<String> greeter(int times) {
        return () -> "hello " + times + name();
    }

    private String name() {
        return Modern.class.getName();
    }

    record Point<T>(@Deprecated int x, T y) implements Modern {}

    record Maker(Supplier<Object> supplier) implements Supplier<Object>, Comparable<Maker> {
        public Object get() {
            return new Maker(Object::new);
        }

        public int compareTo(Maker other) {
            return 0;
        }
    }
}
