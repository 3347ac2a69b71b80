// A proxy is a class that the JDK generates and defines in the program's loader, be that one for dex.
import java.io.IOException;
import java.lang.reflect.*;
import java.util.*;

public class Main {
    interface Hidden { long add(int a, long b); }

    public interface Source { String read() throws IOException; default void close() {} }

    public static void main(String[] args) {
        ClassLoader loader = Main.class.getClassLoader();
        Object proxy = Proxy.newProxyInstance(loader, new Class<?>[] {Hidden.class, Source.class}, (self, method, arguments) -> {
            System.out.println(method.getDeclaringClass().getSimpleName() + "." + method.getName() + " " + Arrays.toString(arguments));
            switch (method.getName()) {
                case "add": return (Integer) arguments[0] + (Long) arguments[1];
                case "hashCode": return 7;
                default: throw new IOException(method.getName());
            }
        });
        System.out.println(Proxy.isProxyClass(proxy.getClass()) + " " + (proxy.getClass().getClassLoader() == loader));
        System.out.println(((Hidden) proxy).add(1, 2) + " " + proxy.hashCode());
        try {
            ((Source) proxy).read();
        } catch (IOException e) {
            System.out.println(e);
        }
        try {
            ((Source) proxy).close();
        } catch (UndeclaredThrowableException e) {
            System.out.println("undeclared: " + e.getCause());
        }
    }
}
