package clinit;

import dalvik.system.PathClassLoader;

/** The Java side of starting a process, {@code clinit run} and {@code clinit call}. */
final class Launcher {
    private Launcher() {}

    static ClassLoader makeSystemLoader(String libraryPath) {
        ClassLoader loader = new PathClassLoader(System.getProperty("java.class.path"), libraryPath, Object.class.getClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        return loader;
    }

    static void refuseMain(String name) {
        System.err.println("Error: Main method not found in class " + name + ", please define the main method as:");
        System.err.println("   public static void main(String[] args)");
        System.exit(1);
    }

    /** Loads the main class, or says why it cannot and exits. Unlike the JDK's launcher, it loads no other class. */
    static Class<?> loadMain(String name) {
        try {
            return ClassLoader.getSystemClassLoader().loadClass(name.replace('/', '.'));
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
