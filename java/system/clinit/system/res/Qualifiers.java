package clinit.system.res;

import clinit.system.Phone;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * The qualifiers of a resource's folder, as in {@code values-fr-v26}, or the state of the device that they are held
 * against. Zero is "any". The rules are those of "Providing alternative resources" in Android's guide.
 */
public final class Qualifiers {
    /** In the order of precedence. */
    enum Axis {
        COUNTRY_CODE(4, 0xffff), NETWORK_CODE(6, 0xffff), LOCALE(0, 0), GENDER(19, 0x03), LAYOUT_DIRECTION(28, 0xc0),
        SMALLEST_WIDTH(30, 0xffff, true), WIDTH(32, 0xffff, true), HEIGHT(34, 0xffff, true), SCREEN_SIZE(28, 0x0f, true),
        SCREEN_LONG(28, 0x30), ROUND(48, 0x03), WIDE_COLOR(49, 0x03), HDR(49, 0x0c), ORIENTATION(12, 0xff),
        UI_MODE(29, 0x0f), NIGHT(29, 0x30), DENSITY(14, 0xffff), TOUCHSCREEN(13, 0xff), KEYS_HIDDEN(18, 0x03),
        NAVIGATION_HIDDEN(18, 0x0c), KEYBOARD(16, 0xff), NAVIGATION(17, 0xff), PIXEL_WIDTH(20, 0xffff, true),
        PIXEL_HEIGHT(22, 0xffff, true), LEVEL(24, 0xffff, true);

        /** Where {@code ResTable_config} has it. */
        private final int offset;
        private final int mask;
        /** Whether a folder's value is the least that the device must have. */
        private final boolean isMinimum;

        Axis(int offset, int mask) {
            this(offset, mask, false);
        }

        Axis(int offset, int mask, boolean isMinimum) {
            this.offset = offset;
            this.mask = mask;
            this.isMinimum = isMinimum;
        }
    }

    private static final Axis[] AXES = Axis.values();
    private static final int MEDIUM_DENSITY = 160;
    private static final int ANY_DENSITY = 0xfffe;

    private final int[] values = new int[AXES.length];
    private String language = "";
    private String script = "";
    private String region = "";

    Qualifiers() {}

    /** Reads a {@code ResTable_config}, which has grown with the levels and so starts with its size. */
    Qualifiers(Chunks file, int at) {
        int size = file.i32(at);
        for (Axis axis : AXES) {
            set(axis, axis.offset + 1 < size ? file.u16(at + axis.offset) : 0);
        }
        language = unpack(file.u8(at + 8), file.u8(at + 9), 'a');
        region = unpack(file.u8(at + 10), file.u8(at + 11), '0');
        script = size >= 40 && file.u8(at + 36) != 0 ? file.text(at + 36, 4, StandardCharsets.US_ASCII) : "";
    }

    /** Two characters, or with the top bit set three of five bits each. */
    private static String unpack(int first, int second, char base) {
        if (first < 0x80) {
            return first == 0 ? "" : new String(new char[] {(char) first, (char) second});
        }
        int packed = first << 8 | second;
        return new String(new char[] {(char) (base + (packed & 31)), (char) (base + (packed >> 5 & 31)), (char) (base + (packed >> 10 & 31))});
    }

    /** The language of a {@code ResTable_config}, by which most can be passed over unread. */
    static String languageAt(Chunks file, int at) {
        int locale = file.i32(at + 8);
        return unpack(locale & 0xff, locale >> 8 & 0xff, 'a');
    }

    int get(Axis axis) {
        return values[axis.ordinal()];
    }

    /** Takes the axis's own bits of the value. */
    void set(Axis axis, int value) {
        values[axis.ordinal()] = value & axis.mask;
    }

    void setLocale(String tag) {
        Locale locale = Locale.forLanguageTag(tag == null ? "" : tag.replace('_', '-'));
        language = oldCodeOf(locale.getLanguage());
        region = locale.getCountry();
        script = locale.getScript();
    }

    /** Resources go by the codes that three languages had before 1989. */
    public static String oldCodeOf(String language) {
        return language.equals("he") ? "iw" : language.equals("id") ? "in" : language.equals("yi") ? "ji" : language;
    }

    /** The axes that each number of {@code AssetManager.setConfiguration} has, at this level. */
    static List<Axis[]> argumentsOfSetConfiguration() {
        List<Axis[]> arguments = new ArrayList<>(Arrays.asList(new Axis[][] {
            {Axis.COUNTRY_CODE}, {Axis.NETWORK_CODE}, {Axis.ORIENTATION}, {Axis.TOUCHSCREEN}, {Axis.DENSITY}, {Axis.KEYBOARD},
            {Axis.KEYS_HIDDEN}, {Axis.NAVIGATION}, {Axis.PIXEL_WIDTH}, {Axis.PIXEL_HEIGHT}, {Axis.SMALLEST_WIDTH}, {Axis.WIDTH},
            {Axis.HEIGHT}, {Axis.SCREEN_SIZE, Axis.SCREEN_LONG, Axis.LAYOUT_DIRECTION}, {Axis.UI_MODE, Axis.NIGHT}
        }));
        if (Phone.LEVEL >= 26) {
            arguments.add(new Axis[] {Axis.WIDE_COLOR, Axis.HDR});
        }
        if (Phone.LEVEL >= 34) {
            arguments.add(new Axis[] {Axis.GENDER});
        }
        arguments.add(new Axis[] {Axis.LEVEL});
        return arguments;
    }

    String language() {
        return language;
    }

    /** As a language tag. */
    String locale() {
        return language + (script.isEmpty() ? "" : "-" + script) + (region.isEmpty() ? "" : "-" + region);
    }

    Qualifiers withDensity(int density) {
        Qualifiers copy = new Qualifiers();
        System.arraycopy(values, 0, copy.values, 0, values.length);
        copy.language = language;
        copy.script = script;
        copy.region = region;
        copy.set(Axis.DENSITY, density);
        return copy;
    }

    /** Whether nothing here contradicts the device. Any density will do, since images are scaled. */
    boolean suits(Qualifiers device) {
        for (Axis axis : AXES) {
            int value = get(axis);
            boolean fits = axis.isMinimum ? value <= device.get(axis) : value == device.get(axis);
            if (value != 0 && axis != Axis.DENSITY && !fits) {
                return false;
            }
        }
        if (language.isEmpty()) {
            return true;
        }
        // From API 24 another region's dialect will do.
        boolean regionFits = region.isEmpty() || region.equals(device.region) || Phone.LEVEL >= 24;
        return language.equals(device.language) && writtenScript().equals(device.writtenScript()) && regionFits;
    }

    /** Only these two languages are commonly written in more than one script. */
    private String writtenScript() {
        if (language.equals("zh")) {
            return !script.isEmpty() ? script : Arrays.asList("TW", "HK", "MO").contains(region) ? "Hant" : "Hans";
        }
        return language.equals("sr") && script.equals("Latn") ? script : "";
    }

    /** Both suit the device. The first axis on which they differ decides. */
    boolean isBetterThan(Qualifiers other, Qualifiers device) {
        for (Axis axis : AXES) {
            int mine = axis == Axis.LOCALE ? localeRank(device) : get(axis);
            int theirs = axis == Axis.LOCALE ? other.localeRank(device) : other.get(axis);
            if (mine != theirs) {
                return axis == Axis.DENSITY ? isBetterDensity(mine, theirs, device.get(axis)) : mine > theirs;
            }
        }
        return false;
    }

    /** An app's default strings are taken to be American English, so for that locale they beat another dialect's. */
    private int localeRank(Qualifiers device) {
        if (language.isEmpty()) {
            return 0;
        }
        if (region.isEmpty() || region.equals(device.region)) {
            return region.isEmpty() ? 2 : 3;
        }
        return language.equals("en") && (device.region.equals("US") || device.region.isEmpty()) ? -1 : 1;
    }

    private static boolean isBetterDensity(int mine, int theirs, int wanted) {
        if (mine == ANY_DENSITY || theirs == ANY_DENSITY) {
            return mine == ANY_DENSITY;
        }
        int high = Math.max(orMedium(mine), orMedium(theirs));
        int low = Math.min(orMedium(mine), orMedium(theirs));
        wanted = orMedium(wanted);
        // Scaling down looks better than scaling up. Before API 33, the lower still won if it was near enough.
        boolean lowIsNear = Phone.LEVEL < 33 && wanted < high && (2L * low - wanted) * high > (long) wanted * wanted;
        return orMedium(mine) == (low >= wanted || lowIsNear ? low : high) && (high != low || mine != 0);
    }

    private static int orMedium(int density) {
        return density == 0 ? MEDIUM_DENSITY : density;
    }
}
