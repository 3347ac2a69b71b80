import java.io.DataInputStream;
import java.io.FileInputStream;

/** Loads each class under test in a loader of its own. */
public class ClassFileLinker extends ClassLoader {
    private ClassFileLinker() {
        super(ClassFileLinker.class.getClassLoader());
    }

    /** Defines, verifies and initialises the class. */
    static Class<?> link(byte[] bytes) throws Exception {
        ClassFileLinker loader = new ClassFileLinker();
        loader.defineClass("Subject", bytes, 0, bytes.length);
        return Class.forName("Subject", true, loader);
    }

    /** Prints a verdict for each class in a file, where each comes after its length. */
    public static void main(String[] args) throws Exception {
        try (DataInputStream classes = new DataInputStream(new FileInputStream(args[0]))) {
            while (classes.available() > 0) {
                byte[] bytes = new byte[classes.readInt()];
                classes.readFully(bytes);
                try {
                    link(bytes);
                    System.out.println("linked");
                } catch (LinkageError e) {
                    System.out.println(e.getClass().getName());
                }
            }
        }
    }
}
