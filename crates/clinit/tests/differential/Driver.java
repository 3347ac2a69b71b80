import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;

/** Does each step of a script twice, since a failure must repeat. Arguments: the script, the plugin, its loader. */
public class Driver {
    static final ClassLoader HOST = Driver.class.getClassLoader();
    static ClassLoader plugin;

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

    /** Initialises a class, and gives an instance if it can have one. */
    public static Object make(String unit, String name) throws Throwable {
        Class<?> type = Class.forName(name, true, loaderOf(unit));
        if (Modifier.isAbstract(type.getModifiers())) return null;
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        try {
            return constructor.newInstance();
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    static ClassLoader loaderOf(String unit) {
        return unit.equals("host") ? HOST : plugin;
    }

    static ClassLoader open(String path, String kind) throws Exception {
        if (kind.equals("ChildFirst")) return new ChildFirst(path, HOST);
        Class<?> type = Class.forName("dalvik.system." + kind);
        return (ClassLoader) type.getConstructor(String.class, ClassLoader.class).newInstance(path, HOST);
    }

    static void attempt(String verb, String unit, String name) {
        try {
            if (verb.equals("load")) Class.forName(name, false, loaderOf(unit));
            if (verb.equals("make")) make(unit, name);
            if (verb.equals("run")) ((Runnable) make(unit, name)).run();
        } catch (Throwable thrown) {
            System.out.println("throws " + describe(thrown));
            while ((thrown = thrown.getCause()) != null) System.out.println("because " + describe(thrown));
        }
    }

    static String describe(Throwable thrown) {
        return thrown.toString().replace("\n", "\\n");
    }

    public static void main(String[] args) throws Exception {
        plugin = open(args[1], args[2]);
        BufferedReader script = new BufferedReader(new FileReader(args[0]));
        for (String line; (line = script.readLine()) != null; ) {
            String[] step = line.split(" ");
            System.out.println("probe " + step[2]);
            attempt(step[0], step[1], step[2]);
            attempt(step[0], step[1], step[2]);
        }
    }
}
