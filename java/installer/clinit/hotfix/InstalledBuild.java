package clinit.hotfix;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The files of the app's base APK, less those that signing it adds. */
final class InstalledBuild {
    final File apk;
    final SortedMap<String, ZipEntry> files = new TreeMap<>();

    InstalledBuild(File apk) throws IOException {
        this.apk = apk;
        ZipFile archive = new ZipFile(apk);
        try {
            for (ZipEntry entry : Collections.list(archive.entries())) {
                String name = entry.getName();
                if (!name.endsWith("/") && !name.startsWith("META-INF/") && !name.equals("stamp-cert-sha256")) {
                    files.put(name, entry);
                }
            }
        } finally {
            archive.close();
        }
    }

    /** What tells this build from every other. {@code clinit patch} computes the same. */
    byte[] digest() throws IOException, NoSuchAlgorithmException {
        StringBuilder listing = new StringBuilder();
        for (Map.Entry<String, ZipEntry> file : files.entrySet()) {
            // Android 4.0 reads a checksum as a signed number.
            long checksum = file.getValue().getCrc() & 0xffffffffL;
            listing.append(file.getKey()).append(' ').append(file.getValue().getSize()).append(' ').append(checksum).append('\n');
        }
        return Io.digest(new ByteArrayInputStream(listing.toString().getBytes("UTF-8")));
    }

    boolean hasFilesIn(String folder) {
        SortedMap<String, ZipEntry> rest = files.tailMap(folder);
        return !rest.isEmpty() && rest.firstKey().startsWith(folder);
    }
}
