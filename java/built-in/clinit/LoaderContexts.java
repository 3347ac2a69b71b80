package clinit;

import dalvik.system.BaseDexClassLoader;
import dalvik.system.DelegateLastClassLoader;
import dalvik.system.DexClassLoader;
import dalvik.system.InMemoryDexClassLoader;
import dalvik.system.PathClassLoader;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** ART's notation for what a dex file can see: <code>PCL[a.dex]{PCL[library.jar]};PCL[parent.apk]</code>. */
@Api(from = 30)
public final class LoaderContexts {
    private static final String UNSUPPORTED = "=UnsupportedClassLoaderContext=";

    private LoaderContexts() {}

    /** The context of each of the loader's files, in which the loader has only the files that come before it. */
    public static Map<String, String> of(BaseDexClassLoader loader) {
        Map<String, String> contexts = new HashMap<>();
        List<String> paths = pathsOf(loader);
        for (int i = 0; i < paths.size(); i++) {
            String context = encode(loader, paths.subList(0, i));
            contexts.put(paths.get(i), context.contains(UNSUPPORTED) ? UNSUPPORTED : context);
        }
        return Collections.unmodifiableMap(contexts);
    }

    /** Each file's path, and then its context. */
    public static String[] inPairs(BaseDexClassLoader loader) {
        List<String> pairs = new ArrayList<>();
        of(loader).forEach((path, context) -> Collections.addAll(pairs, path, context));
        return pairs.toArray(new String[0]);
    }

    private static String encode(ClassLoader loader) {
        if (!(loader instanceof BaseDexClassLoader)) {
            return UNSUPPORTED;
        }
        return encode((BaseDexClassLoader) loader, pathsOf(loader));
    }

    private static String encode(BaseDexClassLoader loader, List<String> paths) {
        String context = kind(loader.getClass()) + "[" + String.join(":", paths) + "]";
        List<String> libraries = new ArrayList<>();
        addLibraries((ClassLoader[]) field(loader, "sharedLibraryLoaders"), "", libraries);
        addLibraries(Device.api() < 33 ? null : (ClassLoader[]) field(loader, "sharedLibraryLoadersAfter"), "~", libraries);
        if (!libraries.isEmpty()) {
            context += "{" + String.join("#", libraries) + "}";
        }
        ClassLoader parent = loader.getParent();
        return parent == null || parent == Object.class.getClassLoader() ? context : context + ";" + encode(parent);
    }

    /** By reflection, since the loader's class may be the built-in one or the real one. */
    @SuppressWarnings("unchecked")
    private static List<String> pathsOf(ClassLoader loader) {
        try {
            Object pathList = field(loader, "pathList");
            Method getter = pathList.getClass().getDeclaredMethod("getDexPaths");
            getter.setAccessible(true);
            return (List<String>) getter.invoke(pathList);
        } catch (ReflectiveOperationException impossible) {
            throw new InternalError(impossible);
        }
    }

    private static Object field(ClassLoader loader, String name) {
        try {
            Field field = BaseDexClassLoader.class.getDeclaredField(name);
            field.setAccessible(true);
            return field.get(loader);
        } catch (ReflectiveOperationException impossible) {
            throw new InternalError(impossible);
        }
    }

    private static void addLibraries(ClassLoader[] libraries, String mark, List<String> encoded) {
        for (int i = 0; libraries != null && i < libraries.length; i++) {
            encoded.add(mark + encode(libraries[i]));
        }
    }

    private static String kind(Class<?> type) {
        if (type == PathClassLoader.class || type == DexClassLoader.class) {
            return "PCL";
        }
        if (type == DelegateLastClassLoader.class) {
            return "DLC";
        }
        return type == InMemoryDexClassLoader.class ? "IMC" : UNSUPPORTED;
    }
}
