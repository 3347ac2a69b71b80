// Annotations and generic signatures, which dex stores in its own way.
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

public class Main {
    @Retention(RetentionPolicy.RUNTIME) @Inherited
    @interface Everything {
        byte small() default -1;
        char letter() default 'é';
        long big() default 1L << 40;
        float half() default 0.5f;
        boolean flag() default true;
        String text() default "nul \0 and 😀";
        Class<?>[] types() default {void.class, int[].class};
        Thread.State state() default Thread.State.NEW;
        Tag nested() default @Tag("default");
    }

    @Retention(RetentionPolicy.RUNTIME) @Repeatable(Tags.class) @interface Tag { String value(); }
    @Retention(RetentionPolicy.RUNTIME) @interface Tags { Tag[] value(); }
    @interface Invisible {}

    @Everything(big = 7, state = Thread.State.BLOCKED) @Invisible
    static class Box<T extends Comparable<? super T>> extends AbstractMap.SimpleEntry<T, List<int[]>> {
        @Tag("one") @Tag("two") Map<String, ? extends T[]> field;

        Box(@Tag("key") T key) { super(key, null); }

        <E extends Exception> List<T> method(int plain, @Tag("second") Set<E> set) throws E { return null; }
    }

    static class Crate extends Box<String> { Crate() { super(""); } }

    public static void main(String[] args) throws Exception {
        Everything e = Crate.class.getAnnotation(Everything.class);
        System.out.println(e.small() + " " + (int) e.letter() + " " + e.big() + " " + e.half() + " " + e.flag() + " " + e.state());
        System.out.println(Arrays.toString(e.text().chars().toArray()) + Arrays.toString(e.types()) + e.nested().value());
        System.out.println(Box.class.getAnnotations().length + " " + Crate.class.getDeclaredAnnotations().length);

        Field field = Box.class.getDeclaredField("field");
        for (Tag tag : field.getAnnotationsByType(Tag.class)) System.out.println(tag.value());
        Method method = Box.class.getDeclaredMethod("method", int.class, Set.class);
        for (Executable executable : new Executable[] {method, Box.class.getDeclaredConstructors()[0]}) {
            for (Parameter parameter : executable.getParameters()) {
                Tag tag = parameter.getAnnotation(Tag.class);
                System.out.println(parameter + ": " + (tag == null ? null : tag.value()));
            }
        }
        System.out.println(field.getGenericType() + "; " + Box.class.getGenericSuperclass());
        System.out.println(method.getGenericReturnType() + " throws " + method.getGenericExceptionTypes()[0]);
        System.out.println(Box.class.getTypeParameters()[0].getBounds()[0]);
    }
}
