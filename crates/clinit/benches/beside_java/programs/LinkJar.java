import java.util.jar.JarFile;

/** Loads, verifies and links each class of a jar that is on the class path. Runs no initialiser. */
public class LinkJar {
    public static void main(String[] args) throws Exception {
        try (JarFile jar = new JarFile(args[0])) {
            long count = jar.stream().map(entry -> entry.getName()).filter(LinkJar::links).count();
            System.out.println(count + " classes");
        }
    }

    private static boolean links(String file) {
        if (!file.endsWith(".class") || file.startsWith("META-INF/")) return false;
        String name = file.substring(0, file.lastIndexOf('.')).replace('/', '.');
        try {
            // Reflection links a class before it lists the members.
            Class.forName(name, false, ClassLoader.getSystemClassLoader()).getDeclaredConstructors();
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }
}
