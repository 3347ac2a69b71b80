package dalvik.system;

import android.util.Log;
import clinit.Api;
import clinit.DexRuntime;
import clinit.Rules;
import dalvik.system.DexPathList.Element;
import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import libcore.io.ClassPathURLStreamHandler;

/** The work behind {@link DexPathList}'s factories, which differ by level in little but their signatures. */
final class PathElements {
    /** The tag under which the class library logs. */
    private static final String TAG = "System";

    private static final String INSIDE_ARCHIVE = "!/";

    private PathElements() {}

    /** Opens each file. One that is missing or damaged is logged or added to {@code failures}; nothing is thrown. */
    static Element[] open(List<File> files, File optimizedDirectory, List<IOException> failures) {
        List<Element> elements = new ArrayList<>();
        for (File file : files) {
            Element element = open(file, optimizedDirectory, failures);
            if (element != null) {
                elements.add(element);
            }
        }
        return elements.toArray(new Element[0]);
    }

    private static Element open(File file, File optimizedDirectory, List<IOException> failures) {
        if (file.isDirectory()) {
            return Rules.DIRECTORIES_ON_DEX_PATH ? directoryElement(file) : null;
        }
        if (!file.isFile()) {
            return notAFile(file);
        }
        boolean raw = file.getName().endsWith(".dex");
        if (!raw && Rules.DALVIK && !hasArchiveSuffix(file.getName()) && !DexRuntime.isInstalled(file.getAbsolutePath())) {
            Log.w(TAG, "Unknown file type for: " + file);
            return null;
        }
        try {
            return dexElement(file, raw ? null : file, openDex(file, optimizedDirectory));
        } catch (IOException failure) {
            if (raw) {
                Log.e(TAG, "Unable to load dex file: " + file, failure);
            }
            if (!raw || Rules.RAW_DEX_FAILURE_SUPPRESSED) {
                failures.add(failure);
            }
            // An archive without code still has resources.
            return raw ? null : dexElement(file, file, null);
        }
    }

    private static boolean hasArchiveSuffix(String name) {
        return name.endsWith(".apk") || name.endsWith(".jar") || name.endsWith(".zip");
    }

    static DexFile openDex(File file, File optimizedDirectory) throws IOException {
        return DexFile.loadDex(file.getPath(), optimizedDirectory == null ? null : optimizedPath(file, optimizedDirectory), 0);
    }

    static String optimizedPath(File file, File optimizedDirectory) {
        String name = file.getName();
        String stem = name.contains(".") ? name.substring(0, name.lastIndexOf('.')) : name;
        return new File(optimizedDirectory, stem + ".dex").getPath();
    }

    @Api(to = 22, as = "notAFile")
    private static Element notAFile14(File file) {
        return null;
    }

    /** These levels make library elements with the same factory, so the path may lead into an archive. */
    @Api(from = 23, to = 25, as = "notAFile")
    private static Element notAFile23(File file) {
        String[] inArchive = splitAtArchive(file);
        if (inArchive != null) {
            return new Element(new File(inArchive[1]), false, new File(inArchive[0]), null);
        }
        Log.w(TAG, "ClassLoader referenced unknown path: " + file);
        return null;
    }

    @Api(from = 26)
    private static Element notAFile(File file) {
        Log.w(TAG, "ClassLoader referenced unknown path: " + file);
        return null;
    }

    @Api(from = 18, to = 25, as = "directoryElement")
    private static Element directoryElement18(File directory) {
        return new Element(directory, true, null, null);
    }

    @Api(from = 26)
    private static Element directoryElement(File directory) {
        return new Element(directory);
    }

    @Api(to = 16, as = "dexElement")
    private static Element dexElement14(File file, File archive, DexFile dex) {
        return new Element(file, archive == null ? null : openZip(archive), dex);
    }

    @Api(from = 17, to = 17, as = "dexElement")
    private static Element dexElement17(File file, File archive, DexFile dex) {
        return new Element(file, archive, dex);
    }

    @Api(from = 18, to = 22, as = "dexElement")
    private static Element dexElement18(File file, File archive, DexFile dex) {
        return new Element(file, false, archive, dex);
    }

    @Api(from = 23, to = 25, as = "dexElement")
    private static Element dexElement23(File file, File archive, DexFile dex) {
        return new Element(new File(""), false, archive, dex);
    }

    @Api(from = 26)
    private static Element dexElement(File file, File archive, DexFile dex) {
        return new Element(dex, archive);
    }

    // Dex files in memory.

    @Api(from = 26, to = 28, as = "openInMemory")
    static Element[] openInMemory26(ByteBuffer[] buffers, List<IOException> failures) {
        return openEach(buffers, failures);
    }

    /** All the buffers make one element, so one that is damaged spoils them all. */
    @Api(from = 29)
    static Element[] openInMemory(ByteBuffer[] buffers, List<IOException> failures) {
        try {
            return new Element[] {new Element(new DexFile(buffers, null, null))};
        } catch (IOException failure) {
            Log.e(TAG, "Unable to load dex files", failure);
            failures.add(failure);
            return new Element[0];
        }
    }

    @Api(from = 26)
    static Element[] openEach(ByteBuffer[] buffers, List<IOException> failures) {
        List<Element> elements = new ArrayList<>();
        for (ByteBuffer buffer : buffers) {
            try {
                elements.add(new Element(openBuffer(buffer)));
            } catch (IOException failure) {
                Log.e(TAG, "Unable to load dex file: " + buffer, failure);
                failures.add(failure);
            }
        }
        return elements.toArray(new Element[0]);
    }

    @Api(from = 26, to = 28, as = "openBuffer")
    private static DexFile openBuffer26(ByteBuffer buffer) throws IOException {
        return new DexFile(buffer);
    }

    @Api(from = 29)
    private static DexFile openBuffer(ByteBuffer buffer) throws IOException {
        return new DexFile(new ByteBuffer[] {buffer}, null, null);
    }

    // Resources.

    static ZipFile openZip(File archive) {
        try {
            return new ZipFile(archive);
        } catch (IOException failure) {
            Log.e(TAG, "Unable to open zip file: " + archive, failure);
            return null;
        }
    }

    @Api(from = 24)
    static ClassPathURLStreamHandler openHandler(File archive) {
        try {
            return new ClassPathURLStreamHandler(archive.getPath());
        } catch (IOException failure) {
            Log.e(TAG, "Unable to open zip file: " + archive, failure);
            return null;
        }
    }

    static URL fileUrl(File file) {
        return file.exists() ? url(file.toURI().toString()) : null;
    }

    @Api(to = 23)
    static URL jarUrl(File archive, String name) {
        return url("jar:file:" + archive.getAbsolutePath() + INSIDE_ARCHIVE + name);
    }

    private static URL url(String text) {
        try {
            return new URL(text);
        } catch (MalformedURLException e) {
            throw new RuntimeException(e);
        }
    }

    // Native libraries.

    @Api(from = 23, to = 25)
    static Element[] forLibraries(List<File> directories) {
        List<File> usable = new ArrayList<>();
        for (File directory : directories) {
            if (!directory.isFile()) {
                usable.add(directory);
            }
        }
        return open(usable, null, new ArrayList<IOException>());
    }

    /** The archive and the folder in it, or null for a plain path. */
    static String[] splitAtArchive(File directory) {
        String path = directory.getPath();
        int at = path.indexOf(INSIDE_ARCHIVE);
        return at < 0 ? null : new String[] {path.substring(0, at), path.substring(at + INSIDE_ARCHIVE.length())};
    }

    static String readableIn(File directory, String name) {
        File library = new File(directory, name);
        return library.canRead() ? library.getPath() : null;
    }

    /** The dynamic linker maps a library straight from its archive, so one that is compressed is not found. */
    static String storedIn(File archive, String name) {
        try (ZipFile zip = new ZipFile(archive)) {
            ZipEntry entry = zip.getEntry(name);
            return entry != null && entry.getMethod() == ZipEntry.STORED ? archive + INSIDE_ARCHIVE + name : null;
        } catch (IOException failure) {
            Log.e(TAG, "Unable to open zip file: " + archive, failure);
            return null;
        }
    }

    static String join(List<File> files) {
        List<String> paths = new ArrayList<>();
        for (File file : files) {
            paths.add(file.getPath());
        }
        return String.join(":", paths);
    }
}
