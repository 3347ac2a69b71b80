package clinit.system.res;

import clinit.system.Handles;
import java.io.FileNotFoundException;

/** A compiled XML file: its strings, the ids of its attributes' names, and a flat list of nodes. */
final class XmlFile {
    static final int START_TAG = 0x0102;
    static final int END_TAG = 0x0103;
    static final int TEXT = 0x0104;
    private static final int FIRST_NODE_KIND = 0x0100;
    private static final int LAST_NODE_KIND = 0x017f;
    private static final int IDS = 0x0180;

    final Chunks chunks;
    final int firstNode;
    StringPool strings;
    private int ids;
    private int idCount;

    private XmlFile(byte[] bytes) {
        chunks = new Chunks(bytes);
        int chunk = chunks.body(0);
        for (; chunks.kind(chunk) < FIRST_NODE_KIND || chunks.kind(chunk) > LAST_NODE_KIND; chunk = chunks.end(chunk)) {
            if (chunks.kind(chunk) == StringPool.KIND) {
                strings = new StringPool(chunks, chunk);
            } else if (chunks.kind(chunk) == IDS) {
                ids = chunks.body(chunk);
                idCount = (chunks.end(chunk) - ids) / 4;
            }
        }
        firstNode = chunk;
    }

    /** {@code bytes} is null if the file does not exist. */
    static long open(byte[] bytes, String name) throws FileNotFoundException {
        if (bytes == null) {
            throw new FileNotFoundException(name);
        }
        try {
            XmlFile file = new XmlFile(bytes);
            if (file.strings != null) {
                return Handles.add(file);
            }
        } catch (IndexOutOfBoundsException damage) {
            // It is refused below, as a file without strings is.
        }
        throw new FileNotFoundException("Corrupt XML binary file");
    }

    /** Zero if the name is not that of a resource. */
    int idOfName(int name) {
        return name >= 0 && name < idCount ? chunks.i32(ids + 4 * name) : 0;
    }
}
