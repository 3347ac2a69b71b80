package clinit.system.res;

import clinit.system.Handles;
import clinit.system.Implements;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;

/** An archive of assets and resources. */
public final class Apk {
    public static final String FRAMEWORK_PATH = "/system/framework/framework-res.apk";
    private static final int NO_ARCHIVE = -1;
    /** By path. */
    private static final Map<String, Apk> OPEN = new HashMap<>();

    final String path;
    final Table table;
    private final int archive;
    /** Tells whether the file has been replaced. */
    private final String stamp;

    private Apk(String path, int archive, String stamp) throws IOException {
        this.path = path;
        this.archive = archive;
        this.stamp = stamp;
        byte[] bytes = archive == Archives.FRAMEWORK ? null : read("resources.arsc");
        try {
            table = new Table(archive == Archives.FRAMEWORK ? Chunks.SYSTEM_TABLE : new Chunks(bytes == null ? emptyTable() : bytes));
        } catch (IndexOutOfBoundsException damage) {
            throw new IOException(path + ": its resources.arsc is damaged", damage);
        }
    }

    /** A table's header, and a pool with no strings. */
    private static byte[] emptyTable() {
        ByteBuffer table = ByteBuffer.allocate(40).order(ByteOrder.LITTLE_ENDIAN);
        return table.putInt(12 << 16 | 2).putInt(40).putInt(0).putInt(28 << 16 | StringPool.KIND).putInt(28).array();
    }

    static synchronized Apk open(String path) throws IOException {
        Apk known = OPEN.get(path);
        if (known == null || !known.stamp.equals(stampOf(path))) {
            known = new Apk(path, path.equals(FRAMEWORK_PATH) ? Archives.FRAMEWORK : Archives.open(path), stampOf(path));
            OPEN.put(path, known);
        }
        return known;
    }

    /** Lets code that is no APK be the source of a package. */
    public static synchronized void treatAsEmpty(String path) throws IOException {
        OPEN.put(path, new Apk(path, NO_ARCHIVE, stampOf(path)));
    }

    private static String stampOf(String path) {
        return path.equals(FRAMEWORK_PATH) ? "" : new File(path).length() + " " + new File(path).lastModified();
    }

    /** Null if there is no such file. */
    byte[] read(String name) throws IOException {
        return archive == NO_ARCHIVE ? null : Archives.read(archive, name);
    }

    String[] namesUnder(String folder) throws IOException {
        return archive == NO_ARCHIVE ? new String[0] : Archives.names(archive, folder);
    }

    @Implements(value = "android.content.res.ApkAssets", ignoring = "definesOverlayable")
    static final class Natives {
        static long load(String path) throws IOException {
            return Handles.add(open(path));
        }

        static void destroy(long apk) {
            Handles.free(apk);
        }

        static String getAssetPath(long apk) {
            return Handles.<Apk>get(apk).path;
        }

        static String getDebugName(long apk) {
            return getAssetPath(apk);
        }

        static long getStringBlock(long apk) {
            return Handles.<Apk>get(apk).table.strings.handle;
        }

        /** From API 36 the result is a number, and zero means that it is. */
        static void isUpToDate() {}

        static long openXml(long apk, String name) throws IOException {
            return XmlFile.open(Handles.<Apk>get(apk).read(name), name);
        }
    }
}
