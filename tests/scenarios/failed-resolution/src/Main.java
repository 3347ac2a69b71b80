/** On the JVM a reference that failed to resolve fails for ever, though the class turns up. Android asks again. */
public class Main {
    static ClassLoader late;

    public static void main(String[] args) throws Exception {
        ClassLoader app = Main.class.getClassLoader();
        ClassLoader parent = new ClassLoader(app) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (!name.equals("Late")) throw new ClassNotFoundException(name);
                System.out.println("  asked for Late");
                if (late == null) throw new ClassNotFoundException(name);
                return late.loadClass(name);
            }
        };
        ClassLoader users = Units.open("users", parent);
        use(users, "Early");
        late = Units.open("late", app);
        use(users, "Early");
        use(users, "Patient");
        use(users, "Early");
    }

    static void use(ClassLoader loader, String name) throws Exception {
        System.out.println(name + ":");
        try {
            loader.loadClass(name).newInstance();
            System.out.println("  resolves");
        } catch (NoClassDefFoundError e) {
            System.out.println("  " + e + (e.getCause() == null ? "" : ", because " + e.getCause().getClass().getName()));
        }
    }
}
