package clinit.hotfix;

import android.content.pm.ApplicationInfo;
import android.os.Build;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipFile;

/** A bundle's native libraries for the processor that the app runs on. */
final class Libraries {
    final File folder;

    private final Bundle bundle;
    /** Such as {@code lib/x86/}. */
    private final String prefix;
    private final List<String> names = new ArrayList<>();

    Libraries(File folder, Bundle bundle, InstalledBuild installed, ApplicationInfo app) {
        this.folder = folder;
        this.bundle = bundle;
        prefix = "lib/" + abiOf(app, installed) + "/";
        for (String name : bundle.names) {
            if (name.startsWith(prefix) && name.indexOf('/', prefix.length()) < 0) {
                names.add(name.substring(prefix.length()));
            }
        }
    }

    /** The one that the package manager chose when it installed the app. */
    @SuppressWarnings("deprecation")
    private static String abiOf(ApplicationInfo app, InstalledBuild installed) {
        if (Build.VERSION.SDK_INT >= 21) {
            Object chosen = Members.get(app, "primaryCpuAbi");
            return chosen == null ? Build.CPU_ABI : chosen.toString();
        }
        boolean hasOnlySecond =
                !installed.hasFilesIn("lib/" + Build.CPU_ABI + "/") && installed.hasFilesIn("lib/" + Build.CPU_ABI2 + "/");
        return hasOnlySecond ? Build.CPU_ABI2 : Build.CPU_ABI;
    }

    boolean isEmpty() {
        return names.isEmpty();
    }

    void unpack() throws IOException {
        ZipFile archive = new ZipFile(bundle.file);
        try {
            for (String name : names) {
                Io.writeReadOnly(open(archive, name), new File(folder, name));
            }
        } finally {
            archive.close();
        }
    }

    boolean areIntact() throws IOException, NoSuchAlgorithmException {
        ZipFile archive = new ZipFile(bundle.file);
        try {
            for (String name : names) {
                if (!Arrays.equals(Io.digest(open(archive, name)), Io.digest(new FileInputStream(new File(folder, name))))) {
                    return false;
                }
            }
            return Io.list(folder).length == names.size();
        } finally {
            archive.close();
        }
    }

    private InputStream open(ZipFile archive, String name) throws IOException {
        return archive.getInputStream(archive.getEntry(prefix + name));
    }
}
