package dalvik.system;

import clinit.Api;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** ART's notation for what a dex file can see: <code>PCL[a.dex]{PCL[library.jar]};PCL[parent.apk]</code>. */
@Api(from = 30)
final class LoaderContexts {
    private static final String UNSUPPORTED = "=UnsupportedClassLoaderContext=";

    private LoaderContexts() {}

    /** The context of each of the loader's files, in which the loader has only the files that come before it. */
    static Map<String, String> of(BaseDexClassLoader loader) {
        Map<String, String> contexts = new HashMap<>();
        List<String> paths = loader.dexPaths();
        for (int i = 0; i < paths.size(); i++) {
            String context = encode(loader, paths.subList(0, i));
            contexts.put(paths.get(i), context.contains(UNSUPPORTED) ? UNSUPPORTED : context);
        }
        return Collections.unmodifiableMap(contexts);
    }

    private static String encode(ClassLoader loader) {
        if (!(loader instanceof BaseDexClassLoader)) {
            return UNSUPPORTED;
        }
        return encode((BaseDexClassLoader) loader, ((BaseDexClassLoader) loader).dexPaths());
    }

    private static String encode(BaseDexClassLoader loader, List<String> paths) {
        String context = kind(loader.getClass()) + "[" + String.join(":", paths) + "]";
        List<String> libraries = new ArrayList<>();
        addLibraries(loader.librariesBefore(), "", libraries);
        addLibraries(loader.librariesAfter(), "~", libraries);
        if (!libraries.isEmpty()) {
            context += "{" + String.join("#", libraries) + "}";
        }
        ClassLoader parent = loader.getParent();
        return parent == null || parent == Object.class.getClassLoader() ? context : context + ";" + encode(parent);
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
