package clinit.hotfix;

import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A bundle whose signature holds: an archive of the new dex, the files that changed, and an index. */
final class Bundle {
    private static final String INDEX = "META-INF/clinit-patch";
    private static final String FORMAT = "1";

    final File file;
    /** The names of the archive's files. */
    final List<String> names = new ArrayList<>();
    /** The files of the installed build that the new one lacks. */
    final Set<String> removed = new HashSet<>();
    /** The classes that the new loader takes from the old one. */
    final Set<String> sharedClasses = new HashSet<>();
    /** The {@link InstalledBuild#digest} of the build that it is for. */
    byte[] build;
    boolean renewsApplication;

    private long version;
    private long serial;

    Bundle(File file, String publicKey) throws IOException, GeneralSecurityException, Rejection {
        Signatures.verify(file, publicKey);
        this.file = file;
        ZipFile archive = new ZipFile(file);
        try {
            for (ZipEntry entry : Collections.list(archive.entries())) {
                names.add(entry.getName());
            }
            String index = names.contains(INDEX) ? Io.readText(archive.getInputStream(archive.getEntry(INDEX))) : "";
            if (!index.startsWith("format " + FORMAT + "\n")) {
                throw new Rejection("the bundle is not in format " + FORMAT + ", which this installer reads");
            }
            for (String line : index.split("\n")) {
                int space = line.indexOf(' ');
                read(line.substring(0, space), line.substring(space + 1));
            }
        } finally {
            archive.close();
        }
    }

    private void read(String key, String value) {
        if (key.equals("build")) {
            build = Io.fromHex(value);
        } else if (key.equals("version")) {
            version = Long.parseLong(value);
        } else if (key.equals("serial")) {
            serial = Long.parseLong(value);
        } else if (key.equals("application")) {
            renewsApplication = value.equals("renewed");
        } else if (key.equals("shared")) {
            sharedClasses.add(value);
        } else if (key.equals("removed")) {
            removed.add(value);
        }
    }

    boolean hasCode() {
        return names.contains("classes.dex");
    }

    boolean isNewerThan(Bundle other) {
        return version > other.version || version == other.version && serial > other.serial;
    }

    @Override
    public String toString() {
        return "patch " + version + "." + serial;
    }
}
