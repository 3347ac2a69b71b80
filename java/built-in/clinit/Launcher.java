package clinit;

import dalvik.system.PathClassLoader;

/** The Java side of starting a process, {@code clinit run} and {@code clinit call}. */
final class Launcher {
    /** Null unless the class path has an app whose splits are isolated. */
    private static Splits splits;

    private Launcher() {}

    static ClassLoader makeSystemLoader(String libraryPath) {
        String path = System.getProperty("java.class.path");
        splits = Splits.areIsolated() ? new Splits(path.split(":"), libraryPath) : null;
        ClassLoader loader = new PathClassLoader(splits == null ? path : splits.basePath(), libraryPath, Object.class.getClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        return loader;
    }

    /** The system loader, unless only an isolated split has the class. */
    static ClassLoader loaderFor(String name) {
        ClassLoader system = ClassLoader.getSystemClassLoader();
        if (splits != null && !gives(system, name)) {
            for (String split : splits.names()) {
                if (gives(splits.loaderOf(split, system), name)) {
                    return splits.loaderOf(split, system);
                }
            }
        }
        return system;
    }

    private static boolean gives(ClassLoader loader, String name) {
        try {
            return loader.loadClass(name) != null;
        } catch (ClassNotFoundException miss) {
            return false;
        }
    }

    static void refuseMain(String name) {
        System.err.println("Error: Main method not found in class " + name + ", please define the main method as:");
        System.err.println("   public static void main(String[] args)");
        System.exit(1);
    }

    /** Loads the main class, or says why it cannot and exits. Unlike the JDK's launcher, it loads no other class. */
    static Class<?> loadMain(String name) {
        try {
            String binaryName = name.replace('/', '.');
            return loaderFor(binaryName).loadClass(binaryName);
        } catch (ClassNotFoundException | LinkageError failure) {
            System.err.println("Error: Could not find or load main class " + name);
            System.err.print("Caused by: ");
            failure.printStackTrace();
            System.exit(1);
            return null;
        }
    }

    /** What lay at the bottom of a loader's miss of a class that is there; empty if it is simply absent. */
    static String linkFailure(Throwable miss) {
        for (Throwable suppressed : miss.getSuppressed()) {
            if (suppressed instanceof LinkageError) {
                Throwable cause = suppressed.getCause();
                String deeper = cause == null ? "" : linkFailure(cause);
                return deeper.isEmpty() ? String.valueOf(cause == null ? suppressed : cause) : deeper;
            }
        }
        return "";
    }
}
