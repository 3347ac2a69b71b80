// A native library belongs to one loader. Once that is collected, the library is unloaded, and another may load it.

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

public class Main {
    static Runnable plugin() throws Exception {
        ClassLoader loader = new URLClassLoader(new URL[] {new File("plugin.jar").toURI().toURL()});
        return (Runnable) loader.loadClass("Plugin").getConstructor().newInstance();
    }

    static void loadInTwoLoaders() throws Exception {
        Runnable first = plugin();
        first.run();
        try {
            plugin().run();
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e.getMessage().replaceFirst("/.*/", ""));
        }
        first.run();
    }

    public static void main(String[] args) throws Exception {
        loadInTwoLoaders();
        while (!new File("unloaded").exists()) {
            System.gc();
            Thread.sleep(10);
        }
        System.out.println("unloaded");
        plugin().run();
    }
}
