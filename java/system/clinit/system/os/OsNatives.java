package clinit.system.os;

import clinit.Device;
import clinit.system.Call;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.Phone;
import java.io.FileDescriptor;
import java.util.StringTokenizer;

/** What {@code android.system.Os} does with files, and says of the process. Sockets go through the JDK instead. */
@Implements(
        value = {"libcore.io.Linux", "libcore.io.Posix"},
        ignoring = {"android_fdsan_exchange_owner_tag", "android_fdsan_get_owner_tag", "setxattr"})
final class OsNatives {
    /** Before API 21 these classes were not public. */
    private static final String PACKAGE = Phone.LEVEL >= 21 ? "android.system." : "libcore.io.";
    private static final int STAT_FIELDS = 13;
    private static final int STATVFS_FIELDS = 11;
    private static final int OWNER = 4;

    private OsNatives() {}

    static FileDescriptor open(String path, int flags, int mode) throws Exception {
        return descriptor(checked("open", Kernel.open(path, flags, mode)));
    }

    static FileDescriptor dup(FileDescriptor file) throws Exception {
        return descriptor(checked("dup", Kernel.dup(number(file))));
    }

    static void close(FileDescriptor file) throws Exception {
        int number = number(file);
        Members.set(file, "fd", -1);
        checked("close", Kernel.close(number));
    }

    static long readBytes(FileDescriptor file, Object buffer, int offset, int length) throws Exception {
        return checked("read", Kernel.read(number(file), array(buffer), offset, length));
    }

    static long writeBytes(FileDescriptor file, Object buffer, int offset, int length) throws Exception {
        return checked("write", Kernel.write(number(file), array(buffer), offset, length));
    }

    static long lseek(FileDescriptor file, long offset, int whence) throws Exception {
        return checked("lseek", Kernel.seek(number(file), offset, whence));
    }

    static void fsync(FileDescriptor file) throws Exception {
        checked("fsync", Kernel.sync(number(file)));
    }

    static void fdatasync(FileDescriptor file) throws Exception {
        checked("fdatasync", Kernel.sync(number(file)));
    }

    static void ftruncate(FileDescriptor file, long length) throws Exception {
        checked("ftruncate", Kernel.truncate(number(file), length));
    }

    static Object stat(String path) throws Exception {
        long[] fields = new long[STAT_FIELDS];
        checked("stat", Kernel.stat(path, true, fields));
        return status(fields);
    }

    static Object lstat(String path) throws Exception {
        long[] fields = new long[STAT_FIELDS];
        checked("lstat", Kernel.stat(path, false, fields));
        return status(fields);
    }

    static Object fstat(FileDescriptor file) throws Exception {
        long[] fields = new long[STAT_FIELDS];
        checked("fstat", Kernel.fstat(number(file), fields));
        return status(fields);
    }

    /** The framework has the name of the data partition built in. */
    static Object statvfs(String path) throws Exception {
        long[] fields = new long[STATVFS_FIELDS];
        checked("statvfs", Kernel.statvfs(path.equals("/data") ? Device.folder("") : path, fields));
        return struct("StructStatVfs", fields);
    }

    static void access(String path, int mode) throws Exception {
        checked("access", Kernel.access(path, mode));
    }

    static void mkdir(String path, int mode) throws Exception {
        checked("mkdir", Kernel.mkdir(path, mode));
    }

    static void chmod(String path, int mode) throws Exception {
        checked("chmod", Kernel.chmod(path, mode));
    }

    static void fchmod(FileDescriptor file, int mode) throws Exception {
        checked("fchmod", Kernel.fchmod(number(file), mode));
    }

    /** The framework gives an app's cache folder to a group of its own. Here every file is the one user's. */
    static void chown(String path) throws Exception {
        checked("chown", Kernel.access(path, 0));
    }

    static void rename(String from, String to) throws Exception {
        checked("rename", Kernel.rename(from, to));
    }

    static void symlink(String target, String link) throws Exception {
        checked("symlink", Kernel.symlink(target, link));
    }

    static void remove(String path) throws Exception {
        checked("remove", Kernel.remove(path));
    }

    static void unlink(String path) throws Exception {
        checked("unlink", Kernel.remove(path));
    }

    static String strerror(int errno) {
        return Kernel.describe(errno);
    }

    static String getenv(String name) {
        return System.getenv(name);
    }

    static int getuid() {
        return Phone.APP_UID;
    }

    static int geteuid() {
        return Phone.APP_UID;
    }

    static int getgid() {
        return Phone.APP_UID;
    }

    static int getpid() {
        return Device.pid();
    }

    static int gettid() {
        return Kernel.threadId();
    }

    static long sysconf(int name) {
        if (name == constant("_SC_NPROCESSORS_CONF") || name == constant("_SC_NPROCESSORS_ONLN")) {
            return Runtime.getRuntime().availableProcessors();
        }
        if (name == constant("_SC_PAGESIZE")) {
            return 4096;
        }
        if (name == constant("_SC_CLK_TCK")) {
            return 100;
        }
        throw Call.notProvided("sysconf(" + name + ")");
    }

    private static int constant(String name) {
        return Members.get(Members.type(PACKAGE + "OsConstants"), name);
    }

    private static long checked(String function, long result) throws Exception {
        if (result < 0) {
            throw Members.<Exception>create(PACKAGE + "ErrnoException", function, (int) -result);
        }
        return result;
    }

    private static int number(FileDescriptor file) {
        return Members.get(file, "fd");
    }

    private static FileDescriptor descriptor(long number) {
        FileDescriptor file = new FileDescriptor();
        Members.set(file, "fd", number);
        return file;
    }

    private static byte[] array(Object buffer) {
        if (!(buffer instanceof byte[])) {
            throw Call.notProvided("reading and writing a direct buffer with Os");
        }
        return (byte[]) buffer;
    }

    /** The user's files are the app's. */
    private static Object status(long[] fields) {
        if (fields[OWNER] == Device.uid()) {
            fields[OWNER] = Phone.APP_UID;
        }
        return struct("StructStat", fields);
    }

    private static Object struct(String name, long[] fields) {
        Object[] arguments = new Object[fields.length];
        for (int i = 0; i < fields.length; i++) {
            arguments[i] = fields[i];
        }
        return Members.create(PACKAGE + name, arguments);
    }

    @Implements({"android.system.OsConstants", "libcore.io.OsConstants"})
    static final class Constants {
        static void initConstants(Call call) {
            Class<?> constants = Members.type(call.owner);
            StringTokenizer words = new StringTokenizer(Kernel.constants());
            while (words.hasMoreTokens()) {
                Members.setIfPresent(constants, words.nextToken(), Integer.valueOf(words.nextToken()));
            }
        }
    }
}
