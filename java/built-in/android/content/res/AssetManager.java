package android.content.res;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The files of some APKs, of which the last added wins. */
public final class AssetManager implements AutoCloseable {
    public static final int ACCESS_UNKNOWN = 0;
    public static final int ACCESS_RANDOM = 1;
    public static final int ACCESS_STREAMING = 2;
    public static final int ACCESS_BUFFER = 3;

    private static final String ROOT = "assets/";

    private final List<String> paths = new ArrayList<>();
    private final List<ResourceTable> tables = new ArrayList<>();
    /** How many of the archives have been looked into for a table. */
    private int archivesRead;

    /** Returns a cookie, or zero if there is no such file. */
    public synchronized int addAssetPath(String path) {
        if (!paths.contains(path) && new File(path).isFile()) {
            paths.add(path);
        }
        return paths.indexOf(path) + 1;
    }

    private synchronized List<String> newestFirst() {
        List<String> archives = new ArrayList<>(paths);
        Collections.reverse(archives);
        return archives;
    }

    /** The resource tables of the APKs that have one. */
    synchronized List<ResourceTable> tables() {
        try {
            for (; archivesRead < paths.size(); archivesRead++) {
                byte[] contents = read(paths.get(archivesRead), "resources.arsc");
                if (contents != null) {
                    tables.add(0, new ResourceTable(contents));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(paths.get(archivesRead), e);
        }
        return new ArrayList<>(tables);
    }

    public InputStream open(String fileName) throws IOException {
        return open(ROOT, fileName);
    }

    /** Takes a path from the APK's root. */
    public InputStream openNonAsset(String fileName) throws IOException {
        return open("", fileName);
    }

    private InputStream open(String folder, String fileName) throws IOException {
        for (String archive : newestFirst()) {
            byte[] contents = read(archive, folder + fileName);
            if (contents != null) {
                // Code written for devices counts on one read filling its buffer, and on mark and reset.
                return new ByteArrayInputStream(contents);
            }
        }
        throw new FileNotFoundException(fileName);
    }

    public InputStream open(String fileName, int accessMode) throws IOException {
        return open(fileName);
    }

    /** The names of the files and folders directly in {@code path}, sorted. */
    public String[] list(String path) throws IOException {
        String folder = ROOT + (path.isEmpty() || path.endsWith("/") ? path : path + "/");
        Set<String> names = new TreeSet<>();
        for (String archive : newestFirst()) {
            for (String name : namesIn(archive)) {
                if (name.startsWith(folder)) {
                    names.add(name.substring(folder.length()).split("/", -1)[0]);
                }
            }
        }
        names.remove("");
        return names.toArray(new String[0]);
    }

    /** The app's manager is shared, so a device ignores this too. */
    @Override
    public void close() {}

    private static native String[] namesIn(String archive) throws IOException;

    /** Returns null if the archive has no such file. */
    private static native byte[] read(String archive, String name) throws IOException;
}
