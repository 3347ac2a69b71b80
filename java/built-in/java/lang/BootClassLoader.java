package java.lang;

import clinit.BootResource;
import clinit.DexRuntime;
import clinit.Rules;
import java.io.IOException;
import java.net.URL;
import java.util.Enumeration;

/**
 * The root of every chain of loaders that app code sees. It stands for the JDK's boot and platform loaders both.
 *
 * <p>The JDK's own code sees the platform loader as its parent, and so still finds the JDK's service providers.
 */
class BootClassLoader extends ClassLoader {
    private static BootClassLoader instance;

    public static synchronized BootClassLoader getInstance() {
        if (instance == null) {
            instance = new BootClassLoader();
        }
        return instance;
    }

    public BootClassLoader() {
        super(null);
    }

    private static native Class<?> findBootClass(String name);

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> found = findBootClass(name);
        if (found == null) {
            String explanation = DexRuntime.explainMissing(name);
            throw new ClassNotFoundException(explanation == null ? name : explanation);
        }
        return found;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return findClass(name);
    }

    /** Null unless the real framework has the file. */
    private static native byte[] readBootResource(String name);

    @Override
    protected URL findResource(String name) {
        byte[] content = readBootResource(name);
        return content == null ? null : BootResource.url(name, content);
    }

    /** A device's boot class path has no class files, nor the JDK's other resources. */
    @Override
    public URL getResource(String name) {
        return findResource(name);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        return findResources(name);
    }

    /**
     * Android's {@code ClassLoader.loadClass}, which the VM runs in place of the JDK's. It takes no lock, and a null
     * parent is not the boot loader.
     */
    static Class<?> delegate(ClassLoader loader, String name) throws ClassNotFoundException {
        Class<?> loaded = loader.findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        ClassLoader parent = loader.getParent();
        ClassNotFoundException parentMiss = null;
        try {
            if (parent != null) {
                return parent.loadClass(name, false);
            }
        } catch (ClassNotFoundException miss) {
            parentMiss = miss;
        }
        try {
            return loader.findClass(name);
        } catch (ClassNotFoundException miss) {
            if (Rules.PARENT_MISS_SUPPRESSED && parentMiss != null && parentMiss != miss) {
                miss.addSuppressed(parentMiss);
            }
            throw miss;
        }
    }
}
