// A bootstrap method runs once for each call site or dynamic constant, whether it succeeds or fails.
import java.lang.invoke.*;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;

public class Main {
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(Object.class, "first target"));

    static Object bootstrap(MethodHandles.Lookup caller, String name, Object type, Object... arguments) {
        System.out.println("bootstrap " + caller.lookupClass().getName() + " " + name + " " + type);
        for (Object argument : arguments) {
            System.out.println("  " + argument + (argument instanceof Number ? " " + argument.getClass() : ""));
        }
        return switch (name) {
            case "mutable" -> SITE;
            case "mistyped" -> new ConstantCallSite(MethodHandles.constant(int.class, 1));
            case "exception" -> throw new IllegalStateException("refused");
            case "error" -> throw new AssertionError("an Error is not remembered");
            case "wordless" -> throw new LinkageError();
            case "small" -> (byte) -3;
            case "nothing" -> null;
            default -> Arrays.asList(arguments);
        };
    }

    static void call(Class<?> sites, String method) throws Exception {
        for (int round = 0; round < 2; round++) {
            try {
                System.out.println(method + " -> " + sites.getMethod(method).invoke(null));
            } catch (InvocationTargetException e) {
                System.out.println(method + " -> " + e.getCause());
            }
            SITE.setTarget(MethodHandles.constant(Object.class, "later target"));
        }
    }

    public static void main(String[] args) throws Exception {
        Sites sites = new Sites();
        int small = sites.dynamic("small", "B");
        int maximum = sites.handle(MethodHandleInfo.REF_getStatic, "java/lang/Long", "MAX_VALUE", "J");
        int missing = sites.handle(MethodHandleInfo.REF_invokeStatic, "Main", "missing", "()V");
        sites.callSite("mutable", sites.integer(7), sites.methodType("(I[J)V"), maximum, small);
        sites.callSite("mistyped");
        sites.callSite("exception");
        sites.callSite("error");
        sites.callSite("unresolved", missing);
        sites.constant("list", sites.dynamic("list", "Ljava/util/List;", small));
        sites.constant("nothing", sites.dynamic("nothing", "Ljava/lang/String;"));
        sites.constant("miscast", sites.dynamic("miscast", "Ljava/lang/String;"));
        sites.constant("wordless", sites.dynamic("wordless", "Ljava/lang/String;"));

        Class<?> defined = MethodHandles.lookup().defineClass(sites.toBytes());
        for (String method : sites.methodNames) {
            call(defined, method);
        }
    }
}
