package clinit.system.res;

import android.util.SparseArray;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** What an {@code AssetManager} stands for: some APKs, as seen on a device in one state. */
final class Assets {
    /** How many references or parents are followed, as in AOSP. */
    static final int MAX_DEPTH = 20;

    private final List<Apk> apks = new ArrayList<>();
    private Qualifiers device = new Qualifiers();
    /** By the top half of an id: the variants that suit the device. */
    private final SparseArray<List<Source>> sources = new SparseArray<>();
    private final SparseArray<Bag> bags = new SparseArray<>();

    private static final class Source {
        final int cookie;
        final Table.Type type;
        final Variant variant;

        Source(int cookie, Table.Type type, Variant variant) {
            this.cookie = cookie;
            this.type = type;
            this.variant = variant;
        }

        Value describe(Value value, int id) {
            value.cookie = cookie;
            value.changingAxes = type.changingAxes(id & 0xffff);
            value.density = variant.qualifiers().get(Qualifiers.Axis.DENSITY);
            return value;
        }
    }

    /** A style's or an array's values, its parent's included. */
    static final class Bag {
        final List<Value> values = new ArrayList<>();
        final SparseArray<Value> byKey;

        Bag(Bag parent) {
            byKey = parent == null ? new SparseArray<>() : parent.byKey.clone();
        }
    }

    List<Apk> apks() {
        return apks;
    }

    synchronized void setApks(List<Apk> newApks) {
        apks.clear();
        apks.addAll(newApks);
        setDevice(device);
    }

    synchronized void setDevice(Qualifiers state) {
        device = state;
        sources.clear();
        bags.clear();
    }

    private synchronized Source best(int id, Qualifiers wanted) {
        List<Source> suitable = sources.get(id >>> 16);
        if (suitable == null) {
            suitable = suitableSources(id >>> 16);
            sources.put(id >>> 16, suitable);
        }
        Source best = null;
        for (int i = 0; i < suitable.size(); i++) {
            Variant variant = suitable.get(i).variant;
            if (variant.entry(id & 0xffff) != Variant.ABSENT
                    && (best == null || variant.qualifiers().isBetterThan(best.variant.qualifiers(), wanted))) {
                best = suitable.get(i);
            }
        }
        return best;
    }

    private List<Source> suitableSources(int key) {
        List<Source> suitable = new ArrayList<>();
        for (int i = 0; i < apks.size(); i++) {
            Table.Type type = apks.get(i).table.types.get(key);
            for (Variant variant : type == null ? Collections.<Variant>emptyList() : type.variants) {
                if (variant.suits(device)) {
                    suitable.add(new Source(i + 1, type, variant));
                }
            }
        }
        return suitable;
    }

    /** Null for a bag, or if there is no such resource. A density of zero is the device's. */
    Value value(int id, int density) {
        Source source = best(id, density == 0 ? device : device.withDensity(density));
        int entry = source == null ? Variant.ABSENT : source.variant.entry(id & 0xffff);
        if (entry == Variant.ABSENT || source.variant.isBag(entry)) {
            return null;
        }
        Value value = source.describe(source.variant.valueOf(entry), id);
        value.id = id;
        return value;
    }

    /** Follows references, up to a plain value or the reference to a bag. */
    Value resolve(Value start) {
        Value value = start;
        for (int depth = 0; value.isReference() && value.data != 0 && depth < MAX_DEPTH; depth++) {
            Value next = value(value.data, 0);
            boolean isLast = next == null;
            if (isLast) {
                next = new Value(value.type, value.data);
                next.id = value.data;
                next.cookie = value.cookie;
            }
            next.changingAxes |= value.changingAxes;
            next.style = start.style;
            value = next;
            if (isLast) {
                break;
            }
        }
        return value;
    }

    /** Null if there is no such bag. */
    Bag bag(int id) {
        return bag(id, 0);
    }

    private synchronized Bag bag(int id, int depth) {
        Bag bag = bags.get(id);
        Source source = bag != null || id == 0 || depth > 2 * MAX_DEPTH ? null : best(id, device);
        if (source == null) {
            return bag;
        }
        Variant variant = source.variant;
        int entry = variant.entry(id & 0xffff);
        if (!variant.isBag(entry)) {
            Value alias = variant.valueOf(entry);
            return alias.isReference() ? bag(alias.data, depth + 1) : null;
        }
        bag = new Bag(bag(variant.parentOf(entry), depth + 1));
        for (int position = 0, size = variant.sizeOf(entry); position < size; position++) {
            Value value = source.describe(variant.valueIn(entry, position), id);
            value.style = id;
            bag.values.add(value);
            bag.byKey.put(variant.keyIn(entry, position), value);
        }
        bags.put(id, bag);
        return bag;
    }

    /** Zero if the style has none. */
    int parentOf(int style) {
        Source source = best(style, device);
        int entry = source == null ? Variant.ABSENT : source.variant.entry(style & 0xffff);
        return entry != Variant.ABSENT && source.variant.isBag(entry) ? source.variant.parentOf(entry) : 0;
    }

    String string(Value value) {
        return apks.get(value.cookie - 1).table.strings.get(value.data);
    }

    /** The package, the type and the entry, or null if there is no such resource. */
    String[] nameOf(int id) {
        for (Apk apk : apks) {
            Table.Type type = apk.table.types.get(id >>> 16);
            String entry = type == null ? null : type.entryName(id & 0xffff);
            if (entry != null) {
                return new String[] {type.packageName, type.name, entry};
            }
        }
        return null;
    }

    /** The name may be {@code @package:type/entry}. Zero if there is no such resource. */
    int idOf(String name, String typeName, String packageName) {
        String rest = name.startsWith("@") ? name.substring(1) : name;
        int colon = rest.indexOf(':');
        int slash = rest.indexOf('/');
        packageName = colon < 0 ? packageName : rest.substring(0, colon);
        typeName = slash <= colon ? typeName : rest.substring(colon + 1, slash);
        String entry = rest.substring(Math.max(colon, slash) + 1);
        for (Apk apk : apks) {
            for (int i = 0; i < apk.table.types.size(); i++) {
                Table.Type type = apk.table.types.valueAt(i);
                boolean isWanted = Objects.equals(type.name, typeName) || "attr".equals(typeName) && "^attr-private".equals(type.name);
                int id = isWanted && type.packageName.equals(packageName) ? type.idOf(entry) : 0;
                if (id != 0) {
                    return id;
                }
            }
        }
        return 0;
    }

    /** A cookie of zero searches every APK, the last first. */
    byte[] read(int cookie, String name) throws IOException {
        for (int i = apks.size(); i > 0; i--) {
            byte[] content = cookie <= 0 || cookie == i ? apks.get(i - 1).read(name) : null;
            if (content != null) {
                return content;
            }
        }
        throw new FileNotFoundException(name.replaceFirst("^assets/", ""));
    }

    /** The files and folders directly in a folder of assets. */
    String[] list(String folder) throws IOException {
        String prefix = ("assets/" + folder + "/").replaceAll("/+", "/");
        Set<String> names = new TreeSet<>();
        for (Apk apk : apks) {
            for (String path : apk.namesUnder(prefix)) {
                names.add(path.substring(prefix.length()).split("/", -1)[0]);
            }
        }
        names.remove("");
        return names.toArray(new String[0]);
    }

    String[] locales(boolean excludesSystem) {
        Set<String> locales = new TreeSet<>();
        for (Apk apk : apks) {
            for (int i = 0; i < apk.table.types.size() && !(excludesSystem && apk.path.equals(Apk.FRAMEWORK_PATH)); i++) {
                apk.table.types.valueAt(i).variants.forEach(variant -> locales.add(variant.qualifiers().locale()));
            }
        }
        locales.remove("");
        return locales.toArray(new String[0]);
    }
}
