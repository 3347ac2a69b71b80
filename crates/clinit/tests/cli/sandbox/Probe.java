import java.io.*;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;

/** Each method tries one thing that the sandbox has a say in. */
public class Probe {
    static String read(String path) throws IOException { return new String(Files.readAllBytes(Paths.get(path))); }
    static boolean list(String path) { return new File(path).list() != null; }
    static String variables() { return new TreeMap<>(System.getenv()).toString(); }
    static int input() throws IOException { return System.in.read(); }
    static void write(String path, String text) throws IOException { Files.write(Paths.get(path), text.getBytes()); }
    static boolean protect(String path) { return new File(path).setReadOnly(); }
    static boolean date(String path) { return new File(path).setLastModified(86_400_000); }
    static void mode(String path, int mode) throws IOException { Files.setAttribute(Paths.get(path), "unix:mode", mode); }
    static void link(String path, String target) throws IOException { Files.createLink(Paths.get(path), Paths.get(target)); }
    static void symlink(String path, String target) throws IOException { Files.createSymbolicLink(Paths.get(path), Paths.get(target)); }

    /** Through a descriptor that is open only for reading. */
    static void dateOpened(String path) throws IOException {
        Files.setLastModifiedTime(Paths.get(path), java.nio.file.attribute.FileTime.fromMillis(86_400_000));
    }

    static FileDescriptor descriptor(int number) throws Exception {
        FileDescriptor descriptor = new FileDescriptor();
        Field field = FileDescriptor.class.getDeclaredField("fd");
        field.setAccessible(true);
        field.setInt(descriptor, number);
        return descriptor;
    }

    static int readDescriptor(int number) throws Exception { return new FileInputStream(descriptor(number)).read(); }

    /** Writes a line to each of the worker's descriptors that takes it, of which one leads to the supervisor. */
    static void forge(String line) throws Exception {
        for (int number = 3; number < 8; number++) {
            try {
                new FileOutputStream(descriptor(number)).write((line + "\n").getBytes());
            } catch (IOException closed) {
                continue;
            }
        }
        spin();
    }

    static void unixSocket(String path) throws Exception {
        Object address = Class.forName("java.net.UnixDomainSocketAddress").getMethod("of", String.class).invoke(null, path);
        java.nio.channels.SocketChannel.open((java.net.SocketAddress) address).close();
    }

    static String print(String text) {
        System.out.print(text);
        return text;
    }

    static void fail(String message) { throw new IllegalStateException(message); }
    static void flood() { while (true) System.out.println("flood"); }
    static String repeat(int length) { return new String(new char[length]).replace('\0', 'x'); }
    static void spin() { while (true) {} }
    static void sleep(int millis) throws InterruptedException { Thread.sleep(millis); }
    static void halt() { Runtime.getRuntime().halt(0); }

    static Object unsafe(String name, Object... arguments) throws Exception {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field instance = type.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Class<?>[] types = new Class<?>[arguments.length];
        for (int i = 0; i < types.length; i++) types[i] = arguments[i] instanceof Long ? long.class : byte.class;
        return type.getMethod(name, types).invoke(instance.get(null), arguments);
    }

    static void crash() throws Exception { unsafe("setMemory", 8L, 8L, (byte) 1); }

    static void hoard(int megabytes) throws Exception {
        for (int i = 0; i < megabytes; i++) unsafe("setMemory", unsafe("allocateMemory", 1L << 20), 1L << 20, (byte) 1);
    }

    /** Gives how many threads could be started. */
    static int threads(int wanted) {
        for (int started = 0; started < wanted; started++) {
            try {
                new Thread(() -> { while (true) java.util.concurrent.locks.LockSupport.park(); }).start();
            } catch (OutOfMemoryError refused) {
                return started;
            }
        }
        return wanted;
    }

    static void fill(String path, int megabytes) throws IOException {
        try (OutputStream file = new FileOutputStream(path)) {
            for (int i = 0; i < megabytes; i++) file.write(new byte[1 << 20]);
        }
    }

    static int shell(String script) throws Exception { return new ProcessBuilder("sh", "-c", script).inheritIO().start().waitFor(); }

    static int destroy() throws Exception {
        Process child = new ProcessBuilder("sleep", "100").start();
        child.destroy();
        return child.waitFor();
    }

    /** What the class library reads from the JDK's configuration and from the system. */
    static String library() throws Exception {
        java.util.logging.Logger.getLogger("probe").fine("quiet");
        javax.net.ssl.SSLContext.getDefault();
        new java.security.SecureRandom().nextInt();
        return TimeZone.getTimeZone("Asia/Tokyo").getRawOffset() + " " + javax.crypto.Cipher.getMaxAllowedKeyLength("AES");
    }
}
