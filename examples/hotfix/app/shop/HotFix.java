package shop;

import dalvik.system.BaseDexClassLoader;
import dalvik.system.DexClassLoader;
import java.io.File;
import java.lang.reflect.Field;
import java.util.Arrays;

/** The classic hot fix: the first dex that has a class wins, so the patch goes in front. */
final class HotFix {
    /** Up to API 25, the optimised copy of the patch goes to `optimized`. */
    static void install(File patch, File optimized, ClassLoader app) throws Exception {
        Field pathList = open(BaseDexClassLoader.class, "pathList");
        Field dexElements = open(pathList.getType(), "dexElements");

        ClassLoader opener = new DexClassLoader(patch.getPath(), optimized.getPath(), null, app);
        Object[] added = (Object[]) dexElements.get(pathList.get(opener));
        Object[] present = (Object[]) dexElements.get(pathList.get(app));

        Object[] joined = Arrays.copyOf(added, added.length + present.length);
        System.arraycopy(present, 0, joined, added.length, present.length);
        dexElements.set(pathList.get(app), joined);
    }

    private static Field open(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
