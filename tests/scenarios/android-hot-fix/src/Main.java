// A patch goes in front of dexElements through the private factory that the level has. A class that is already loaded
// stays, and on Dalvik only a class that escaped pre-verification may use the patch.
import dalvik.system.BaseDexClassLoader;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

public class Main {
    static class Hacked {
        static Object unresolvable() {
            return Absent.class;
        }

        static String late() {
            return Late.version();
        }
    }

    static class Plain {
        static String other() {
            return Other.version();
        }
    }

    static Field open(Class<?> owner, String name) throws Exception {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    static Object[] makeElements(Class<?> pathList, File patch) throws Exception {
        Object[] arguments = {new ArrayList<>(Collections.singleton(patch)), new File("src.classes"), new ArrayList<>()};
        Class<?>[][] signatures = {
            {ArrayList.class, File.class}, {ArrayList.class, File.class, ArrayList.class}, {List.class, File.class, List.class},
        };
        for (Class<?>[] signature : signatures) {
            for (String name : new String[] {"makeDexElements", "makePathElements"}) {
                try {
                    Method factory = pathList.getDeclaredMethod(name, signature);
                    System.out.println(name + " with " + signature.length + " parameters");
                    factory.setAccessible(true);
                    return (Object[]) factory.invoke(null, Arrays.copyOf(arguments, signature.length));
                } catch (NoSuchMethodException notAtThisLevel) {
                    continue;
                }
            }
        }
        throw new AssertionError();
    }

    public static void main(String[] args) throws Exception {
        Early.version();
        Object list = open(BaseDexClassLoader.class, "pathList").get(Main.class.getClassLoader());
        Field elements = open(list.getClass(), "dexElements");
        Object[] joined = Arrays.copyOf(makeElements(list.getClass(), new File("patch.dex")), 2);
        joined[1] = ((Object[]) elements.get(list))[0];
        elements.set(list, joined);

        System.out.println("loaded before the patch: " + Early.version());
        System.out.println("from a class that names a missing one: " + Hacked.late());
        try {
            System.out.println("from any other: " + Plain.other());
        } catch (IllegalAccessError e) {
            System.out.println("from any other: " + e);
        }
    }
}
