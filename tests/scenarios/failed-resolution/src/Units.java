import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

class Units {
    /** The platform's usual loader, over one of this scenario's units. */
    static ClassLoader open(String unit, ClassLoader parent) throws Exception {
        Class<?> own = Units.class.getClassLoader().getClass();
        if (own.getName().startsWith("dalvik.")) {
            return (ClassLoader) own.getConstructor(String.class, ClassLoader.class).newInstance(unit + ".dex", parent);
        }
        return new URLClassLoader(new URL[] {new File(unit + ".jar").toURI().toURL()}, parent);
    }
}
