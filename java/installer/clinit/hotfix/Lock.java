package clinit.hotfix;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.HashMap;
import java.util.Map;

/** A lock on a file. The kernel gives it up when its process ends, however that happens. */
final class Lock {
    /** Closing a file drops all its process's locks on it, so one that we have locked is never opened again. */
    private static final Map<File, Lock> HELD = new HashMap<>();

    private final File file;
    private final RandomAccessFile open;

    private Lock(File file) throws IOException {
        this.file = file;
        open = new RandomAccessFile(file, "rw");
    }

    /** Waits for other processes to let go. One thread at a time may ask for any one file. */
    static Lock take(File file, boolean isShared) throws IOException {
        Lock lock = new Lock(file);
        try {
            lock.open.getChannel().lock(0, Long.MAX_VALUE, isShared);
        } catch (IOException failure) {
            lock.open.close();
            throw failure;
        }
        synchronized (HELD) {
            HELD.put(file, lock);
        }
        return lock;
    }

    /** Whether any process has a lock on the file. */
    static boolean isTaken(File file) throws IOException {
        synchronized (HELD) {
            if (HELD.containsKey(file)) {
                return true;
            }
        }
        RandomAccessFile open = new RandomAccessFile(file, "rw");
        try {
            return open.getChannel().tryLock() == null;
        } catch (IOException refused) {
            // Before API 24, this is how Android says that another process has the lock.
            return true;
        } finally {
            open.close();
        }
    }

    void release() throws IOException {
        synchronized (HELD) {
            open.close();
            HELD.remove(file);
        }
    }
}
