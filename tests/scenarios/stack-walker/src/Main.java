// `StackWalker` hands out frames in batches, and hides those of reflection and lambdas unless asked for them.
import java.lang.StackWalker.Option;
import java.util.function.Supplier;

public class Main {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static class Callee { static Class<?> caller() { return WALKER.getCallerClass(); } }

    static long count(int depth) {
        return depth == 0 ? WALKER.walk(frames -> frames.count()) : count(depth - 1);
    }

    static void show(int ignored) {
        WALKER.forEach(frame -> System.out.println(frame + " " + frame.getDescriptor() + " " + frame.getDeclaringClass()));
        StackWalker all = StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES);
        System.out.println(all.<Boolean>walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("invoke"))));
    }

    public static void main(String[] args) throws Exception {
        System.out.println(count(100));
        Main.class.getDeclaredMethod("show", int.class).invoke(null, 1);
        Supplier<Class<?>> throughLambda = Callee::caller;
        System.out.println(throughLambda.get() + " " + Callee.class.getDeclaredMethod("caller").invoke(null));
    }
}
