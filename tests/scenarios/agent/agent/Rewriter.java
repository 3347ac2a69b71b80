import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.jar.JarFile;

public class Rewriter implements ClassFileTransformer {
    public static Instrumentation instrumentation;
    private final String from, to;

    Rewriter(String from, String to) {
        this.from = from;
        this.to = to;
    }

    public static void premain(String options, Instrumentation given) throws Exception {
        System.out.println("premain " + options);
        instrumentation = given;
        given.addTransformer(new Rewriter("fancy", "FANCY"), true);
        given.addTransformer(new Rewriter(options.split("=")[0], options.split("=")[1]));
        given.appendToBootstrapClassLoaderSearch(new JarFile("extra.jar"));
    }

    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (!"Main$Word".equals(name)) return null;
        System.out.println(from + " to " + to + " in " + name + ", by the app loader: " + (loader == ClassLoader.getSystemClassLoader()));
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }
}
