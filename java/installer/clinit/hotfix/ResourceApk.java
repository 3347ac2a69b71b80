package clinit.hotfix;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * The new build's resources and assets, put together from the installed APK and the bundle. They must be in one archive,
 * since Android looks for a resource's file beside the table that names it.
 */
final class ResourceApk {
    final File file;

    private final Bundle bundle;
    private final InstalledBuild installed;
    private final SortedSet<String> changed = new TreeSet<>();

    ResourceApk(File file, Bundle bundle, InstalledBuild installed) {
        this.file = file;
        this.bundle = bundle;
        this.installed = installed;
        for (String name : bundle.names) {
            if (belongs(name)) {
                changed.add(name);
            }
        }
    }

    /** A resource's file can have any name, once a shrinker has shortened it. */
    private static boolean belongs(String name) {
        boolean isCode = name.startsWith("classes") && name.endsWith(".dex");
        return !isCode && !name.startsWith("lib/") && !name.startsWith("META-INF/");
    }

    boolean isNeeded() {
        return !changed.isEmpty() || !bundle.removed.isEmpty();
    }

    private SortedSet<String> names() {
        SortedSet<String> names = new TreeSet<>(changed);
        for (String name : installed.files.keySet()) {
            if (belongs(name) && !bundle.removed.contains(name)) {
                names.add(name);
            }
        }
        return names;
    }

    void write() throws IOException {
        if (!isNeeded()) {
            return;
        }
        Sources sources = new Sources();
        FileOutputStream stream = Io.createReadOnly(file);
        ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(stream, Io.BUFFER_SIZE));
        try {
            out.setLevel(Deflater.BEST_SPEED);
            for (String name : names()) {
                copy(sources.of(name), name, out);
            }
            out.finish();
            out.flush();
            stream.getFD().sync();
        } finally {
            sources.close();
            out.close();
        }
    }

    /** A file that is stored stays so, since only such a file can be opened as a descriptor. */
    private static void copy(ZipFile source, String name, ZipOutputStream out) throws IOException {
        ZipEntry original = source.getEntry(name);
        ZipEntry entry = new ZipEntry(name);
        if (original.getMethod() == ZipEntry.STORED) {
            entry.setMethod(ZipEntry.STORED);
            entry.setSize(original.getSize());
            entry.setCrc(original.getCrc() & 0xffffffffL);
        }
        out.putNextEntry(entry);
        Io.copy(source.getInputStream(original), out);
        out.closeEntry();
    }

    /** Reading every file would slow each start, so those of the installed build are judged by their listed checksums. */
    boolean isIntact() throws IOException, NoSuchAlgorithmException {
        if (!isNeeded()) {
            return true;
        }
        ZipFile written = new ZipFile(file);
        Sources sources = new Sources();
        try {
            SortedSet<String> names = names();
            for (String name : names) {
                if (!isCopy(written, sources.of(name), name)) {
                    return false;
                }
            }
            return written.size() == names.size();
        } finally {
            sources.close();
            written.close();
        }
    }

    private boolean isCopy(ZipFile written, ZipFile source, String name) throws IOException, NoSuchAlgorithmException {
        ZipEntry copy = written.getEntry(name);
        ZipEntry original = source.getEntry(name);
        if (copy == null || copy.getCrc() != original.getCrc()) {
            return false;
        }
        return !changed.contains(name)
                || Arrays.equals(Io.digest(written.getInputStream(copy)), Io.digest(source.getInputStream(original)));
    }

    /** The two archives that files come from. */
    private final class Sources {
        private final ZipFile patch = new ZipFile(bundle.file);
        private final ZipFile app = new ZipFile(installed.apk);

        Sources() throws IOException {}

        ZipFile of(String name) {
            return changed.contains(name) ? patch : app;
        }

        void close() throws IOException {
            patch.close();
            app.close();
        }
    }
}
