// JDK 8's three loaders: the boot class path can be added to at both ends, and extensions come before the class path.
// Here the working folder is the extension folder, so its jars are extensions.
import java.net.URLClassLoader;

public class Main {
    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"Prepended", "Appended", "Main"}) {
            ClassLoader loader = Class.forName(name).getClassLoader();
            System.out.println(name + ": " + (loader == null ? "boot" : loader.getClass().getName()));
        }
        String url = ((URLClassLoader) ClassLoader.getSystemClassLoader()).getURLs()[0].toString();
        System.out.println(url.substring(url.lastIndexOf('/')));
        System.out.println(Class.forName("Prepended").getField("FROM").get(null));
    }
}
