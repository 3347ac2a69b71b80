import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.net.URL;
import java.net.URLClassLoader;

/** Runs each probe that a file lists twice, since a failure must repeat. Arguments: the list, the plugin, its loader. */
public class Driver {
    /** Looks in its own jar first, and says what it is asked for. */
    static class ChildFirst extends URLClassLoader {
        ChildFirst(String jar, ClassLoader parent) throws Exception {
            super(new URL[] {new File(jar).toURI().toURL()}, parent);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("s") && Character.isDigit(name.charAt(1))) {
                System.out.println("asks for " + name);
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) return loaded;
                if (findResource(name.replace('.', '/') + ".class") != null) return findClass(name);
            }
            return super.loadClass(name, resolve);
        }
    }

    public static Object nothing() {
        return null;
    }

    static ClassLoader loader(String path, String kind) throws Exception {
        ClassLoader host = Driver.class.getClassLoader();
        if (kind.equals("ChildFirst")) return new ChildFirst(path, host);
        Class<?> type = Class.forName("dalvik.system." + kind);
        return (ClassLoader) type.getConstructor(String.class, ClassLoader.class).newInstance(path, host);
    }

    static void attempt(ClassLoader loader, String probe) throws Exception {
        try {
            ((Runnable) Class.forName(probe, true, loader).newInstance()).run();
        } catch (Throwable thrown) {
            System.out.println("throws " + describe(thrown));
            while ((thrown = thrown.getCause()) != null) System.out.println("because " + describe(thrown));
        }
    }

    static String describe(Throwable thrown) {
        return thrown.toString().replace("\n", "\\n");
    }

    public static void main(String[] args) throws Exception {
        ClassLoader plugin = loader(args[1], args[2]);
        BufferedReader probes = new BufferedReader(new FileReader(args[0]));
        for (String probe; (probe = probes.readLine()) != null; ) {
            System.out.println("probe " + probe);
            attempt(plugin, probe);
            attempt(plugin, probe);
        }
    }
}
