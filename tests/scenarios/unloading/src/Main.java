import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.concurrent.Callable;

/** A loader and its classes go together, once nothing can reach any of them (JLS 12.7). */
public class Main {
    interface Keeper {
        Object keep(Callable<?> plugin) throws Exception;
    }

    static Object kept;

    static WeakReference<ClassLoader> use(Keeper keeper) throws Exception {
        ClassLoader loader = Units.open("plugin", Main.class.getClassLoader());
        kept = keeper.keep((Callable<?>) loader.loadClass("Plugin").newInstance());
        return new WeakReference<>(loader);
    }

    static boolean isGone(WeakReference<?> loader) {
        System.gc();
        return loader.get() == null;
    }

    static void show(String what, Keeper keeper) throws Exception {
        WeakReference<ClassLoader> loader = use(keeper);
        boolean stays = !isGone(loader);
        kept = null;
        System.out.println(what + (stays ? " keeps it" : " does not keep it") + "; then it goes: " + isGone(loader));
    }

    public static void main(String[] args) throws Exception {
        show("a string that it made", Callable::call);
        show("an instance", plugin -> plugin);
        show("a class", Object::getClass);
        show("an empty array", plugin -> Array.newInstance(plugin.getClass(), 0));
        show("a reflected method", plugin -> plugin.getClass().getMethod("call"));
        show("a child loader", plugin -> Units.open("src", plugin.getClass().getClassLoader()));
        show("an exception from its code", plugin -> {
            try {
                return plugin.toString();
            } catch (IllegalStateException e) {
                return e;
            }
        });
    }
}
