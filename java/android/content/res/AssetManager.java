package android.content.res;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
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
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The files of some APKs, of which the last added wins. */
public final class AssetManager implements AutoCloseable {
    public static final int ACCESS_UNKNOWN = 0;
    public static final int ACCESS_RANDOM = 1;
    public static final int ACCESS_STREAMING = 2;
    public static final int ACCESS_BUFFER = 3;

    private static final String ROOT = "assets/";

    private final List<String> paths = new ArrayList<>();
    private final List<ZipFile> archives = new ArrayList<>();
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

    private synchronized List<ZipFile> newestFirst() throws IOException {
        while (archives.size() < paths.size()) {
            archives.add(0, new ZipFile(paths.get(archives.size())));
        }
        return new ArrayList<>(archives);
    }

    /** The resource tables of the APKs that have one. */
    synchronized List<ResourceTable> tables() {
        try {
            for (; archivesRead < paths.size(); archivesRead++) {
                ZipFile archive = newestFirst().get(paths.size() - 1 - archivesRead);
                ZipEntry entry = archive.getEntry("resources.arsc");
                if (entry != null) {
                    byte[] contents = new byte[(int) entry.getSize()];
                    new DataInputStream(archive.getInputStream(entry)).readFully(contents);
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
        for (ZipFile archive : newestFirst()) {
            ZipEntry entry = archive.getEntry(folder + fileName);
            if (entry != null && !entry.isDirectory()) {
                // Code written for devices counts on one read filling its buffer, and on mark and reset.
                return new BufferedInputStream(archive.getInputStream(entry));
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
        for (ZipFile archive : newestFirst()) {
            for (ZipEntry entry : Collections.list(archive.entries())) {
                if (entry.getName().startsWith(folder)) {
                    names.add(entry.getName().substring(folder.length()).split("/", -1)[0]);
                }
            }
        }
        names.remove("");
        return names.toArray(new String[0]);
    }

    /** The app's manager is shared, so a device ignores this too. */
    @Override
    public void close() {}
}
