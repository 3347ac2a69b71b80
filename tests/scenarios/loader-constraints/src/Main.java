/**
 * A plugin has its own copy of a class that is in the host's signatures. The JVM makes the two loaders promise to
 * agree, and fails whichever step breaks the promise. ART compares signatures only where one method overrides another.
 */
public class Main {
    public static class Service {
        public static Token shared;

        public static void take(Token token) {}

        public void handle(Token token) {}
    }

    static void attempt(String plugin, boolean hasLoadedToken) throws Exception {
        ClassLoader app = Main.class.getClassLoader();
        ClassLoader copies = Units.open("plugin", app.getParent());
        ClassLoader parent = new ClassLoader(app) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                return (name.equals("Token") ? copies : app).loadClass(name);
            }
        };
        ClassLoader loader = Units.open("plugin", parent);
        System.out.println(plugin + (hasLoadedToken ? ", with its Token loaded:" : ":"));
        try {
            if (hasLoadedToken) Class.forName("Token", false, loader);
            loader.loadClass("Plugins$" + plugin).newInstance();
            System.out.println("  links");
            Class.forName("Token", false, loader);
        } catch (LinkageError e) {
            String text = e.toString().replace(System.getProperty("user.dir") + "/", "");
            System.out.println("  " + text.replaceAll("@[0-9a-f]+|0x[0-9a-f]+", "@HASH"));
        }
    }

    public static void main(String[] args) throws Exception {
        new Token();
        attempt("Caller", true);
        attempt("Reader", true);
        attempt("Overrider", true);
        attempt("Caller", false);
    }
}
