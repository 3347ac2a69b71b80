// A loader asks its parent first and then calls `findClass`, unless it overrides `loadClass` to do otherwise.
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;

public class Main {
    static class Finding extends ClassLoader {
        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            System.out.println("findClass " + name);
            try {
                byte[] bytes = Files.readAllBytes(Paths.get("plugin.classes", name + ".class"));
                return defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException e) {
                throw new ClassNotFoundException(name);
            }
        }
    }

    static class ChildFirst extends Finding {
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : name.startsWith("java.") ? super.loadClass(name, resolve) : findClass(name);
        }
    }

    public static void main(String[] args) throws Exception {
        for (ClassLoader loader = Main.class.getClassLoader(); loader != null; loader = loader.getParent()) {
            System.out.println(loader.getClass().getName());
        }
        System.out.println("String's loader: " + String.class.getClassLoader());
        System.out.println("the context loader is the app's: "
            + (Thread.currentThread().getContextClassLoader() == ClassLoader.getSystemClassLoader()));

        URL[] jar = {new File("plugin.jar").toURI().toURL()};
        ClassLoader[] loaders = {new URLClassLoader(jar), new URLClassLoader(jar, null), new Finding(), new ChildFirst()};
        for (ClassLoader loader : loaders) {
            Class<?> plugin = loader.loadClass("Plugin");
            System.out.println(plugin.getConstructor().newInstance() + ", the app's Shared: " + (loader.loadClass("Shared") == Shared.class));
        }
        try {
            Class.forName("Plugin");
        } catch (ClassNotFoundException e) {
            System.out.println("a parent does not see its children: " + e);
        }
    }
}
