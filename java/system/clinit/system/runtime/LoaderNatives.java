package clinit.system.runtime;

import clinit.LoaderContexts;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.Replaces;
import dalvik.system.BaseDexClassLoader;
import java.io.File;
import java.io.IOException;
import java.util.jar.JarFile;

/** What the real class loaders need beside {@code DexFile}. */
final class LoaderNatives {
    private LoaderNatives() {}

    /** The host's dynamic linker has no namespaces. The result is an error's text, or null. */
    @Implements(
            value = {"com.android.internal.os.ClassLoaderFactory", "com.android.internal.os.PathClassLoaderFactory"},
            ignoring = "createClassloaderNamespace")
    static final class Namespaces {}

    @Implements("dalvik.system.BaseDexClassLoader")
    static final class Contexts {
        static String[] computeClassLoaderContexts(BaseDexClassLoader loader) {
            return LoaderContexts.inPairs(loader);
        }
    }

    /** Its own constructor calls one that only Android's {@code JarFile} has. */
    @Implements("libcore.io.ClassPathURLStreamHandler")
    static final class Resources {
        @Replaces
        static void construct(Object handler, String file) throws IOException {
            Members.set(handler, "jarFile", new JarFile(file, false));
            Members.set(handler, "fileUri", new File(file).toURI().toString());
        }
    }
}
