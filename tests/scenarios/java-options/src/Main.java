// `-D`, `-ea` and `-da`, and arguments that look like options.
import java.util.Arrays;

public class Main {
    static class Quiet {}

    public static void main(String[] args) {
        System.err.println("größe");
        System.out.println(Arrays.toString(args));
        for (String name : new String[] {"twice", "empty", "equation", "user.language", "java.io.tmpdir"}) {
            System.out.println(name + "=" + System.getProperty(name));
        }
        System.out.println(java.util.Locale.getDefault().getLanguage() + " " + java.util.TimeZone.getDefault().getID());
        for (Class<?> c : new Class<?>[] {Main.class, Quiet.class, String.class}) {
            System.out.println(c.getName() + " asserts: " + c.desiredAssertionStatus());
        }
        try {
            assert args.length == 0 : "checked";
        } catch (AssertionError e) {
            System.out.println(e);
        }
    }
}
