package clinit.hotfix;

import android.content.Context;
import android.content.pm.ApplicationInfo;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The patches that an app keeps. Each has a folder, and the file {@code current} names the one to apply. That file is
 * renamed into place once the folder is whole, so a process that is killed leaves at most a folder that nothing names.
 */
final class Store {
    private static final int MAX_DEATHS = 3;
    /** A process that reads or writes a patch's folder has a shared lock on this file in it. */
    private static final String IN_USE = "in-use";
    /** This file in a patch's folder says that the patch is never to be applied again. */
    private static final String DROPPED = "dropped";

    /** A lock on a file keeps out other processes, but no thread. */
    private static final ReentrantLock THREADS = new ReentrantLock();

    private final ApplicationInfo app;
    private final File root;
    private final File current;

    Store(Context context) {
        app = context.getApplicationInfo();
        // A backup would carry a patch to a device with another processor.
        root = new File(app.dataDir, "no_backup/clinit-hotfix-1");
        current = new File(root, "current");
    }

    /** Begins a start with the staged patch. Null if there is none. */
    Start begin(String publicKey) throws IOException, GeneralSecurityException, Rejection {
        if (!current.exists()) {
            return null;
        }
        Lock lock = lock();
        try {
            File folder = currentFolder();
            if (folder == null) {
                return null;
            }
            removeUnused();
            StagedPatch patch = new StagedPatch(folder, app, publicKey);
            if (Start.deaths(patch).size() >= MAX_DEATHS) {
                new File(folder, DROPPED).createNewFile();
            }
            requireNotDropped(patch);
            patch.verifyUnpacked();
            Lock.take(new File(folder, IN_USE), true);
            return new Start(patch);
        } finally {
            unlock(lock);
        }
    }

    void markHealthy(Start start) throws IOException {
        Lock lock = lock();
        try {
            start.markHealthy();
        } finally {
            unlock(lock);
        }
    }

    /** The copy is what is checked, since another app may be able to change a download. */
    Bundle stage(File download, String publicKey) throws IOException, GeneralSecurityException, Rejection {
        File folder = new File(root, UUID.randomUUID().toString());
        Lock use = create(folder);
        boolean isKept = false;
        try {
            Io.writeReadOnly(new FileInputStream(download), StagedPatch.bundleIn(folder));
            StagedPatch patch = new StagedPatch(folder, app, publicKey);
            patch.unpack();
            isKept = promote(patch, publicKey);
            return patch.bundle;
        } finally {
            if (!isKept) {
                Io.deleteTree(folder);
            }
            use.release();
        }
    }

    private Lock create(File folder) throws IOException {
        Lock lock = lock();
        try {
            removeUnused();
            return Lock.take(new File(Io.makeFolder(folder), IN_USE), true);
        } finally {
            unlock(lock);
        }
    }

    /** Makes a patch the current one. False if the same patch is already. */
    private boolean promote(StagedPatch patch, String publicKey) throws IOException, GeneralSecurityException, Rejection {
        Lock lock = lock();
        try {
            StagedPatch earlier = currentIfValid(publicKey);
            if (earlier != null && earlier.bundle.isNewerThan(patch.bundle)) {
                throw new Rejection(patch.bundle + " is older than " + earlier.bundle + ", which the app has had");
            }
            if (earlier != null && !patch.bundle.isNewerThan(earlier.bundle)) {
                requireNotDropped(earlier);
                if (earlier.isIntact() && earlier.hasSameBundleAs(patch)) {
                    return false;
                }
            }
            File draft = new File(patch.folder, current.getName());
            Io.writeReadOnly(new ByteArrayInputStream(patch.folder.getName().getBytes("UTF-8")), draft);
            if (!draft.renameTo(current)) {
                throw new IOException("cannot write " + current);
            }
            return true;
        } finally {
            unlock(lock);
        }
    }

    /** A patch that is damaged, or is for the build before an update, is in no other's way. */
    private StagedPatch currentIfValid(String publicKey) throws IOException, GeneralSecurityException {
        File folder = currentFolder();
        try {
            return folder == null || !StagedPatch.bundleIn(folder).exists() ? null : new StagedPatch(folder, app, publicKey);
        } catch (Rejection invalid) {
            return null;
        }
    }

    private static void requireNotDropped(StagedPatch patch) throws Rejection {
        if (new File(patch.folder, DROPPED).exists()) {
            throw new Rejection(patch.bundle + " was dropped after " + MAX_DEATHS + " starts that died before they were healthy");
        }
    }

    private File currentFolder() throws IOException {
        return current.exists() ? new File(root, Io.readText(new FileInputStream(current))) : null;
    }

    private void removeUnused() throws IOException {
        File wanted = currentFolder();
        for (File folder : Io.list(root)) {
            if (folder.isDirectory() && !folder.equals(wanted) && !Lock.isTaken(new File(folder, IN_USE))) {
                Io.deleteTree(folder);
            }
        }
    }

    private Lock lock() throws IOException {
        THREADS.lock();
        try {
            return Lock.take(new File(Io.makeFolder(root), "lock"), false);
        } catch (IOException | RuntimeException failure) {
            THREADS.unlock();
            throw failure;
        }
    }

    private static void unlock(Lock lock) throws IOException {
        try {
            lock.release();
        } finally {
            THREADS.unlock();
        }
    }
}
