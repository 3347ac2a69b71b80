// The chain of loaders that an app sees, and how each level words a loader and its miss.
import dalvik.system.DexClassLoader;
import dalvik.system.PathClassLoader;

public class Main {
    static class Definer extends ClassLoader {
        Class<?> define() {
            return defineClass(null, new byte[8], 0, 8);
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader app = Main.class.getClassLoader();
        for (ClassLoader each = app; each != null; each = each.getParent()) {
            System.out.println(each.getClass().getName());
        }
        ClassLoader boot = app.getParent();
        System.out.println("JDK classes are the boot loader's: " + (String.class.getClassLoader() == boot) + " "
                + (Class.forName("java.sql.Date", false, null).getClassLoader() == boot) + " "
                + (Class.class.getMethod("getClassLoader").invoke(int[].class) == boot));
        System.out.println("primitives have no loader: " + int.class.getClassLoader());
        System.out.println("the context loader is the system loader: "
                + (Thread.currentThread().getContextClassLoader() == app && ClassLoader.getSystemClassLoader() == app));

        System.out.println(app);
        try {
            app.loadClass("Plugin");
        } catch (ClassNotFoundException e) {
            System.out.println(e.getMessage());
        }
        try {
            new PathClassLoader("plugin.dex", null);
            System.out.println("a null parent is accepted");
        } catch (NullPointerException e) {
            System.out.println("a null parent is refused");
        }

        Class<?> plugin = new DexClassLoader("absent.jar:plugin.dex.zip", "src.classes", null, app).loadClass("Plugin");
        System.out.println(plugin.newInstance());
        System.out.println("one file, two classes: " + (plugin != new PathClassLoader("plugin.dex", app).loadClass("Plugin")));
        try {
            new Definer().define();
        } catch (UnsupportedOperationException e) {
            System.out.println(e);
        }
    }
}
