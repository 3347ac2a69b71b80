// Resources come from the parent first, then from each archive and folder in order. A raw dex has none.
import dalvik.system.PathClassLoader;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URL;
import java.util.Collections;

public class Main {
    public static void main(String[] args) throws Exception {
        ClassLoader loader = new PathClassLoader("plugin.dex:folder:plugin.dex.zip", Main.class.getClassLoader());
        for (URL url : Collections.list(loader.getResources("note.txt"))) {
            String text = new BufferedReader(new InputStreamReader(url.openStream())).readLine();
            System.out.println(url.toString().replace(System.getProperty("user.dir"), "") + " " + text);
        }
        System.out.println(loader.getResource("java/lang/Object.class"));
    }
}
