import java.io.File;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Observer;

/**
 * Takes the steps of a script, and prints what comes of each. It uses only what API 14 has.
 *
 * <p>The arguments are the script, how often to take each step, and then for each loader but the application's its
 * class, its parent's number and its path.
 */
public class Driver {
    static final List<ClassLoader> LOADERS = new ArrayList<ClassLoader>();
    static final StringBuilder LOG = new StringBuilder();

    /** Looks in its own jars first, and says what it is asked for. */
    static class ChildFirst extends URLClassLoader {
        ChildFirst(URL[] path, ClassLoader parent) {
            super(path, parent);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("s") && Character.isDigit(name.charAt(1))) {
                log("asks for ", name);
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) return loaded;
                if (findResource(name.replace('.', '/') + ".class") != null) return findClass(name);
            }
            return super.loadClass(name, resolve);
        }
    }

    /** Stands in for standard output, where a write for each line would take most of the time. */
    static class LogStream extends PrintStream {
        LogStream() {
            super(System.out);
        }

        @Override
        public void println(String line) {
            log("", line);
        }
    }

    static void log(String verb, String rest) {
        LOG.append(verb).append(rest).append('\n');
    }

    static ClassLoader open(String kind, ClassLoader parent, String path) throws Exception {
        if (kind.startsWith("dalvik.")) {
            return (ClassLoader) Class.forName(kind).getConstructor(String.class, ClassLoader.class).newInstance(path, parent);
        }
        String[] files = path.split(":");
        URL[] urls = new URL[files.length];
        for (int i = 0; i < files.length; i++) urls[i] = new File(files[i]).toURI().toURL();
        return kind.equals("ChildFirst") ? new ChildFirst(urls, parent) : new URLClassLoader(urls, parent);
    }

    static Class<?> find(String loader, String name, boolean initialize) throws ClassNotFoundException {
        return Class.forName(name, initialize, LOADERS.get(loader.charAt(0) - '0'));
    }

    /** Says which loader defined a class, and its last interface, which marks the file. */
    static void load(String loader, String name) throws ClassNotFoundException {
        Class<?> type = find(loader, name, false);
        Class<?>[] interfaces = type.getInterfaces();
        log("from ", LOADERS.indexOf(type.getClassLoader()) + " " + interfaces[interfaces.length - 1].getName());
    }

    /** Initialises a class, and gives an instance if it can have one. */
    static Object make(String loader, String name) throws Throwable {
        Class<?> type = find(loader, name, true);
        if (Modifier.isAbstract(type.getModifiers())) return null;
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        try {
            return constructor.newInstance();
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    /** A step is a verb, a loader's number and a class. A probe may also be given a loader and a class to call on. */
    static void attempt(String[] step) {
        try {
            if (step[0].equals("load")) {
                load(step[1], step[2]);
            } else {
                Object made = make(step[1], step[2]);
                if (step[0].equals("run")) ((Observer) made).update(null, step.length > 3 ? make(step[3], step[4]) : null);
            }
        } catch (Throwable thrown) {
            log("throws ", describe(thrown));
            while ((thrown = thrown.getCause()) != null) log("because ", describe(thrown));
        }
    }

    static String describe(Throwable thrown) {
        return thrown.toString().replace("\n", "\\n");
    }

    static String read(String path) throws Exception {
        RandomAccessFile file = new RandomAccessFile(path, "r");
        byte[] bytes = new byte[(int) file.length()];
        file.readFully(bytes);
        file.close();
        return new String(bytes, "ISO-8859-1");
    }

    public static void main(String[] args) throws Exception {
        PrintStream output = System.out;
        System.setOut(new LogStream());
        LOADERS.add(Driver.class.getClassLoader());
        for (int i = 2; i < args.length; i += 3) {
            LOADERS.add(open(args[i], LOADERS.get(Integer.parseInt(args[i + 1])), args[i + 2]));
        }
        int attempts = Integer.parseInt(args[1]);
        for (String line : read(args[0]).split("\n")) {
            String[] step = line.split(" ");
            for (int i = 0; i < attempts; i++) attempt(step);
            log("", "end of step");
        }
        output.write(LOG.toString().getBytes("ISO-8859-1"));
        output.flush();
    }
}
