package clinit.system.res;

import android.util.SparseArray;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One {@code resources.arsc}. A resource's id is its package's, its type's and then its entry's index. */
final class Table {
    private static final int PACKAGE = 0x0200;
    private static final int VARIANT = 0x0201;
    private static final int TYPE_SPEC = 0x0202;

    final Chunks file;
    StringPool strings;
    /** By the top half of their resources' ids. */
    final SparseArray<Type> types = new SparseArray<>();
    /** The packages' names, by their ids. */
    final SparseArray<String> packages = new SparseArray<>();

    Table(Chunks file) {
        this.file = file;
        for (int chunk = file.body(0); chunk < file.end(0); chunk = file.end(chunk)) {
            if (file.kind(chunk) == StringPool.KIND && strings == null) {
                strings = new StringPool(file, chunk);
            } else if (file.kind(chunk) == PACKAGE) {
                readPackage(chunk);
            }
        }
    }

    private void readPackage(int pkg) {
        int id = file.i32(pkg + 8);
        String name = file.text(pkg + 12, 256, StandardCharsets.UTF_16LE).split("\0", -1)[0];
        packages.put(id, name);
        StringPool typeNames = new StringPool(file, pkg + file.i32(pkg + 268));
        StringPool entryNames = new StringPool(file, pkg + file.i32(pkg + 276));
        int firstTypeId = 1 + (file.body(pkg) - pkg >= 288 ? file.i32(pkg + 284) : 0);
        for (int chunk = file.body(pkg), end = file.end(pkg); chunk < end; chunk = file.end(chunk)) {
            int kind = file.kind(chunk);
            int key = id << 8 | (kind == TYPE_SPEC || kind == VARIANT ? file.u8(chunk + 8) : 0);
            if (kind == TYPE_SPEC && types.get(key) == null) {
                types.put(key, new Type(key << 16, name, typeNames.get((key & 0xff) - firstTypeId), entryNames, chunk));
            } else if (kind == VARIANT && types.get(key) != null) {
                types.get(key).variants.add(new Variant(file, chunk));
            }
        }
    }

    /** The strings, or the layouts, or the like, of one package. */
    final class Type {
        final int firstId;
        final String packageName;
        final String name;
        final List<Variant> variants = new ArrayList<>();
        private final StringPool entryNames;
        private final int spec;
        private Map<String, Integer> indices;

        Type(int firstId, String packageName, String name, StringPool entryNames, int spec) {
            this.firstId = firstId;
            this.packageName = packageName;
            this.name = name;
            this.entryNames = entryNames;
            this.spec = spec;
        }

        int size() {
            return file.i32(spec + 12);
        }

        /** The axes on which the entry's variants differ. */
        int changingAxes(int index) {
            return index < size() ? file.i32(file.body(spec) + 4 * index) & 0x00ffffff : 0;
        }

        /** Null if there is no such entry. */
        String entryName(int index) {
            for (Variant variant : variants) {
                int entry = variant.entry(index);
                if (entry != Variant.ABSENT) {
                    return entryNames.get(variant.nameOf(entry));
                }
            }
            return null;
        }

        /** Zero if there is no such entry. */
        synchronized int idOf(String entryName) {
            if (indices == null) {
                indices = new HashMap<>();
                for (int index = Math.min(size(), 0x10000) - 1; index >= 0; index--) {
                    indices.put(entryName(index), index);
                }
            }
            Integer index = indices.get(entryName);
            return index == null ? 0 : firstId | index;
        }
    }
}
