// The loaders that arrived later, DexFile's own methods, and the rules on sharing a DexFile and on writable files.
import dalvik.system.DelegateLastClassLoader;
import dalvik.system.DexFile;
import dalvik.system.InMemoryDexClassLoader;
import dalvik.system.PathClassLoader;
import java.io.File;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.concurrent.Callable;

public class Main {
    static void show(String label, Callable<Object> step) {
        Object outcome;
        try {
            outcome = step.call();
        } catch (NoClassDefFoundError e) {
            outcome = "absent";
        } catch (Throwable e) {
            outcome = e.getClass().getSimpleName() + ": " + e.getMessage().replace(System.getProperty("user.dir") + "/", "");
        }
        System.out.println(label + ": " + outcome);
    }

    public static void main(String[] args) throws Exception {
        ClassLoader app = Main.class.getClassLoader();
        File dex = new File("plugin.dex");
        dex.setReadOnly();
        ByteBuffer bytes = ByteBuffer.allocate((int) dex.length());
        new RandomAccessFile(dex, "r").readFully(bytes.array());

        show("in memory", () -> new InMemoryDexClassLoader(bytes, app).loadClass("Plugin").newInstance());
        show("child first", () -> new DelegateLastClassLoader("plugin.dex", app).loadClass("Shared").getMethod("version").invoke(null));
        show("entries", () -> Collections.list(new DexFile(dex).entries()));
        show("one DexFile, two loaders", () -> {
            DexFile file = new DexFile(dex);
            return file.loadClass("Plugin", app) != file.loadClass("Plugin", new PathClassLoader("", app));
        });
        show("writable dex", () -> new PathClassLoader("plugin.dex.zip", app).loadClass("Shared").getName());
    }
}
