// A class is tried before the dex with its superclass has been added. Dalvik forgets the failure, and ART does not.
import dalvik.system.BaseDexClassLoader;
import dalvik.system.PathClassLoader;
import java.lang.reflect.Field;
import java.util.Arrays;

public class Main {
    static class Early extends Base {}

    static class Late extends Base {}

    static Object read(Object owner, Class<?> declarer, String name) throws Exception {
        return open(declarer, name).get(owner);
    }

    static Field open(Class<?> declarer, String name) throws Exception {
        Field field = declarer.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    static void tryToLoad(String name) {
        try {
            System.out.println(Main.class.getClassLoader().loadClass(name));
        } catch (ClassNotFoundException e) {
            System.out.println("no " + name);
        }
    }

    public static void main(String[] args) throws Exception {
        tryToLoad("Main$Early");
        System.gc();

        ClassLoader app = Main.class.getClassLoader();
        Object list = read(app, BaseDexClassLoader.class, "pathList");
        Object lateList = read(new PathClassLoader("late.dex", app), BaseDexClassLoader.class, "pathList");
        Object[] joined = Arrays.copyOf((Object[]) read(list, list.getClass(), "dexElements"), 2);
        joined[1] = ((Object[]) read(lateList, list.getClass(), "dexElements"))[0];
        open(list.getClass(), "dexElements").set(list, joined);

        tryToLoad("Main$Early");
        tryToLoad("Main$Late");
    }
}
