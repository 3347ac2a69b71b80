// ART searches the loaders that it knows without calling them, and calls those that it does not.
import dalvik.system.PathClassLoader;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

class Gone {}

class Orphan extends Gone {}

class Unused {}

public class Main {
    static class Spy extends PathClassLoader {
        final List<String> asked = new ArrayList<>();

        Spy(ClassLoader parent) {
            super("plugin.dex", parent);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            asked.add(name);
            return super.loadClass(name, resolve);
        }
    }

    static ClassNotFoundException miss(String name) {
        try {
            throw new AssertionError(Class.forName(name));
        } catch (ClassNotFoundException e) {
            return e;
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader app = Main.class.getClassLoader();
        Method findLoaded = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
        findLoaded.setAccessible(true);
        System.out.println("findLoadedClass loads: " + findLoaded.invoke(app, "Unused"));

        Spy spy = new Spy(app);
        Class.forName("Plugin", true, spy);
        System.out.println("a subclass is asked for: " + spy.asked);

        Field parent = ClassLoader.class.getDeclaredField("parent");
        parent.setAccessible(true);
        parent.set(app, new PathClassLoader("plugin.dex", app.getParent()));
        System.out.println("the parent is read anew: " + Class.forName("Plugin").newInstance());

        System.out.println("a miss has the path: " + miss("Nowhere").getMessage().contains("DexPathList"));
        System.out.println("Orphan is missing because of " + miss("Orphan").getSuppressed()[0].getClass().getName());
    }
}
