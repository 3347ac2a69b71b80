import dalvik.system.DelegateLastClassLoader;

/**
 * ART has no loader constraints, so a plugin can hand the host an instance of its own copy of a class. That works as far
 * as the copies are alike. Where they differ a device reads the wrong memory; clinit throws.
 */
public class Main {
    public static void show(Parcel parcel) {
        System.out.println(parcel.describe() + ", with " + ++parcel.count + " of " + parcel.label.text);
    }

    public static void measure(Box box) {
        System.out.println("the box holds " + box.contents.length);
    }

    public static void main(String[] args) throws Exception {
        show(new Parcel());
        measure(new Box());
        try {
            new DelegateLastClassLoader("plugin.dex", Main.class.getClassLoader()).loadClass("Plugin").newInstance();
        } catch (VerifyError e) {
            System.out.println(e);
        }
        measure(new Box());
    }
}
