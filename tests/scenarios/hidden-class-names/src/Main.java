import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** To a hidden class, its name means itself only as the class of an instruction. In a descriptor the loader decides. */
public class Main {
    public static class Twin implements Runnable {
        @Override
        public void run() {
            System.out.println("as a class constant it is hidden: " + Twin.class.isHidden());
            try {
                // The descriptor of this call is ()LMain$Twin;
                Object made = (Twin) ordinary().invokeExact();
                System.out.println("in a descriptor it is hidden: " + made.getClass().isHidden());
            } catch (Throwable e) {
                System.out.println(e);
            }
        }
    }

    static MethodHandle ordinary() {
        return MethodHandles.constant(Twin.class, new Twin());
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Main.class.getResourceAsStream("Main$Twin.class").readAllBytes();
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        ((Runnable) hidden.getConstructor().newInstance()).run();
    }
}
