import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** Defines and links each class of a file of cases in a loader of its own, and prints what that loaded and threw. */
public class Oracle extends ClassLoader {
    private final List<String> requests = new ArrayList<>();

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        requests.add(name.replace('.', '/'));
        return super.loadClass(name, resolve);
    }

    public static void main(String[] args) throws Exception {
        // It links the class, and then loads only the types of its public fields.
        Method link = Class.class.getDeclaredMethod("getDeclaredFields0", boolean.class);
        link.setAccessible(true);
        try (DataInputStream cases = new DataInputStream(new BufferedInputStream(new FileInputStream(args[0])));
                PrintStream out = new PrintStream(System.out, false, "UTF-8")) {
            while (cases.available() > 0) {
                String name = cases.readUTF().replace('/', '.');
                byte[] bytes = new byte[cases.readInt()];
                cases.readFully(bytes);
                Oracle loader = new Oracle();
                Object verdict = "linked";
                try {
                    link.invoke(loader.defineClass(name, bytes, 0, bytes.length), true);
                } catch (InvocationTargetException e) {
                    verdict = e.getCause();
                } catch (LinkageError e) {
                    verdict = e;
                }
                out.print(String.join(" ", loader.requests) + "\0\0" + verdict + "\0\0\0\n");
            }
        }
    }
}
