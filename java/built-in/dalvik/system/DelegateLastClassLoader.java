package dalvik.system;

import clinit.Api;
import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** A child-first loader: it asks the boot loader, then its own path, and its parent last. */
@Api(from = 27)
public final class DelegateLastClassLoader extends PathClassLoader {
    @Api(helperTo = 28) private boolean delegateResourceLoading = true;

    public DelegateLastClassLoader(String dexPath, ClassLoader parent) {
        super(dexPath, parent);
    }

    public DelegateLastClassLoader(String dexPath, String librarySearchPath, ClassLoader parent) {
        super(dexPath, librarySearchPath, parent);
    }

    @Api(from = 29)
    public DelegateLastClassLoader(
            String dexPath, String librarySearchPath, ClassLoader parent, boolean delegateResourceLoading) {
        super(dexPath, librarySearchPath, parent);
        this.delegateResourceLoading = delegateResourceLoading;
    }

    @Api(from = 29)
    public DelegateLastClassLoader(String dexPath, String librarySearchPath, ClassLoader parent, ClassLoader[] libraries) {
        super(dexPath, librarySearchPath, parent, libraries);
    }

    @Api(from = 33)
    public DelegateLastClassLoader(
            String dexPath, String librarySearchPath, ClassLoader parent, ClassLoader[] libraries, ClassLoader[] after) {
        super(dexPath, librarySearchPath, parent, libraries, after);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try {
            return Object.class.getClassLoader().loadClass(name);
        } catch (ClassNotFoundException notBoot) {
            return loadChildFirst(name);
        }
    }

    /** If the parent misses too, it is this loader's path that the error lists. */
    @Api(helper = true)
    private Class<?> loadChildFirst(String name) throws ClassNotFoundException {
        try {
            return findClass(name);
        } catch (ClassNotFoundException ownMiss) {
            try {
                return getParent().loadClass(name);
            } catch (ClassNotFoundException parentMiss) {
                throw ownMiss;
            }
        }
    }

    @Override
    public URL getResource(String name) {
        URL found = Object.class.getClassLoader().getResource(name);
        if (found == null) {
            found = findResource(name);
        }
        return found == null && asksParentForResources() ? getParent().getResource(name) : found;
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        List<URL> found = Collections.list(Object.class.getClassLoader().getResources(name));
        found.addAll(Collections.list(findResources(name)));
        if (asksParentForResources()) {
            found.addAll(Collections.list(getParent().getResources(name)));
        }
        return Collections.enumeration(found);
    }

    @Api(helper = true)
    private boolean asksParentForResources() {
        return delegateResourceLoading && getParent() != null;
    }
}
