import java.lang.invoke.MethodHandles;
import java.lang.reflect.*;

/** Reflection works the same after many calls, by when some JDKs have generated a class for each member. */
public class Main {
    private int total;

    private Main() {}

    private long add(int amount) {
        return total += 100 / amount;
    }

    static class Other {
        static Class<?> asks() {
            return MethodHandles.lookup().lookupClass();
        }
    }

    static boolean eachCallerIsKnown(Method asks) throws Exception {
        return MethodHandles.lookup().lookupClass() == Main.class && Other.asks() == Other.class && asks.invoke(null) == Other.class;
    }

    public static void main(String[] args) throws Exception {
        Constructor<Main> constructor = Main.class.getDeclaredConstructor();
        Method add = Main.class.getDeclaredMethod("add", int.class);
        Object[] arguments = {(short) 50};
        Main counter = constructor.newInstance();
        for (int call = 0; call < 6000; call++) add.invoke(counter = constructor.newInstance(), arguments);
        System.out.println(add.invoke(counter, 4));
        Method asks = Other.class.getDeclaredMethod("asks");
        boolean areKnown = true;
        for (int call = 0; call < 6000; call++) areKnown &= eachCallerIsKnown(asks);
        System.out.println(areKnown);
        for (Object argument : new Object[] {0, "text"}) {
            try {
                add.invoke(counter, argument);
            } catch (InvocationTargetException | IllegalArgumentException e) {
                System.out.println(e instanceof InvocationTargetException ? e.getCause().getClass() : e.getClass());
            }
        }
    }
}
