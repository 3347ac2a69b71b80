import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** The JDK's own view of a class's constants, through which libraries find the method behind a lambda. */
public class Main {
    static class Unused {
        static int count;
    }

    static class Sample {
        static String text(long number) {
            return "text".concat(Long.toString(number * 1234567890123L + Unused.count));
        }
    }

    /** Each answer that the getter gives for some index of the pool. */
    static Set<String> answers(Class<?> owner, String getter) throws ReflectiveOperationException {
        Method poolOf = Class.class.getDeclaredMethod("getConstantPool");
        poolOf.setAccessible(true);
        Object pool = poolOf.invoke(owner);
        Set<String> answers = new TreeSet<>();
        for (int index = (int) pool.getClass().getMethod("getSize").invoke(pool); index >= 0; index--) {
            try {
                Object answer = pool.getClass().getMethod(getter, int.class).invoke(pool, index);
                answers.add(answer instanceof Object[] ? Arrays.toString((Object[]) answer) : String.valueOf(answer));
            } catch (InvocationTargetException e) {
                answers.add(e.getCause().getMessage());
            }
        }
        return answers;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        // HotSpot crashes on a string of a class that is not linked.
        Class.forName("Main$Sample");
        System.out.println(answers(Sample.class, "getFieldAtIfLoaded"));
        for (String getter : ("getFieldAt getFieldAtIfLoaded getMethodAt getClassAt getStringAt getLongAt getTagAt "
                + "getMemberRefInfoAt getNameAndTypeRefInfoAt").split(" ")) {
            System.out.println(getter + ": " + answers(Sample.class, getter));
        }
        Function<String, Integer> lambda = Integer::valueOf;
        System.out.println(answers(lambda.getClass(), "getMethodAt").stream().anyMatch(found -> found.contains("valueOf")));
    }
}
