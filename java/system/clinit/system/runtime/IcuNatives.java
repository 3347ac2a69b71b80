package clinit.system.runtime;

import clinit.system.Call;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.Phone;
import java.text.DateFormat;
import java.text.DateFormatSymbols;
import java.text.DecimalFormatSymbols;
import java.text.SimpleDateFormat;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Locale;

/** What the framework asks of ICU's native library. The JDK's locale data answers, so the wording may differ from a device's. */
@Implements(value = "libcore.icu.ICU", ignoring = "setDefaultLocale")
final class IcuNatives {
    private static final List<String> IN_ARABIC_SCRIPT = Arrays.asList("ar", "fa", "ps", "sd", "ug", "ur");
    private static final List<String> IN_HEBREW_SCRIPT = Arrays.asList("he", "iw", "ji", "yi");
    /** In the order of {@code DateFormat}'s constants. */
    private static final String[] STYLES = {"full", "long", "medium", "short"};

    /** What the framework itself asks for, and CLDR's answers for English. */
    private static final String[] SKELETONS = {"hm", "Hm", "hms", "Hms", "yyyyMMMdd", "EMMMd"};
    private static final String[] PATTERNS = {"h:mm a", "HH:mm", "h:mm:ss a", "HH:mm:ss", "MMM dd, yyyy", "EEE, MMM d"};

    private IcuNatives() {}

    private static Locale locale(String name) {
        return Locale.forLanguageTag(name.replace('_', '-'));
    }

    static String getDefaultLocale() {
        return Locale.getDefault().toString();
    }

    /** The framework wants the script only to tell the direction of the layout, so other scripts are not filled in. */
    static String addLikelySubtags(String name) {
        Locale locale = locale(name);
        String script = IN_ARABIC_SCRIPT.contains(locale.getLanguage()) ? "Arab" : IN_HEBREW_SCRIPT.contains(locale.getLanguage()) ? "Hebr" : "";
        return locale.getScript().isEmpty() ? new Locale.Builder().setLocale(locale).setScript(script).build().toLanguageTag() : name;
    }

    static String getScript(String name) {
        return locale(name).getScript();
    }

    /** ICU's Java library has been in the framework since API 23. */
    static String getBestDateTimePattern(String skeleton, String localeName, Call call) {
        if (Phone.LEVEL < 23) {
            int pattern = Arrays.asList(SKELETONS).indexOf(skeleton);
            if (pattern < 0 || !localeName.startsWith("en")) {
                throw call.notProvided();
            }
            return PATTERNS[pattern];
        }
        return android.icu.text.DateTimePatternGenerator.getInstance(locale(localeName)).getBestPattern(skeleton);
    }

    static void initLocaleDataImpl(String name, Object data) {
        initLocaleData(name, data);
    }

    /** Fills in the names and patterns of a {@code LocaleData}, which {@code DateUtils} and the pickers read. */
    static void initLocaleData(String name, Object data) {
        Locale locale = locale(name);
        DateFormatSymbols symbols = DateFormatSymbols.getInstance(locale);
        Members.set(data, "firstDayOfWeek", (Object) Calendar.getInstance(locale).getFirstDayOfWeek());
        Members.set(data, "minimalDaysInFirstWeek", (Object) Calendar.getInstance(locale).getMinimalDaysInFirstWeek());
        Members.set(data, "amPm", symbols.getAmPmStrings());
        Members.set(data, "eras", symbols.getEras());
        for (String form : new String[] {"", "StandAlone"}) {
            Members.set(data, "long" + form + "MonthNames", Arrays.copyOf(symbols.getMonths(), 12));
            Members.set(data, "short" + form + "MonthNames", Arrays.copyOf(symbols.getShortMonths(), 12));
            Members.set(data, "tiny" + form + "MonthNames", initials(Arrays.copyOf(symbols.getMonths(), 12)));
            Members.set(data, "long" + form + "WeekdayNames", symbols.getWeekdays());
            Members.set(data, "short" + form + "WeekdayNames", symbols.getShortWeekdays());
            Members.set(data, "tiny" + form + "WeekdayNames", initials(symbols.getWeekdays()));
        }
        for (int style = 0; style < STYLES.length; style++) {
            Members.set(data, STYLES[style] + "DateFormat", ((SimpleDateFormat) DateFormat.getDateInstance(style, locale)).toPattern());
            Members.set(data, STYLES[style] + "TimeFormat", ((SimpleDateFormat) DateFormat.getTimeInstance(style, locale)).toPattern());
        }
        Members.setIfPresent(data, "shortDateFormat4", Members.get(data, "shortDateFormat"));
        Members.setIfPresent(data, "timeFormat12", "h:mm a");
        Members.setIfPresent(data, "timeFormat24", "HH:mm");
        Members.setIfPresent(data, "narrowAm", initials(symbols.getAmPmStrings())[0]);
        Members.setIfPresent(data, "narrowPm", initials(symbols.getAmPmStrings())[1]);
        Members.set(data, "zeroDigit", DecimalFormatSymbols.getInstance(locale).getZeroDigit());
        Members.set(data, "decimalSeparator", DecimalFormatSymbols.getInstance(locale).getDecimalSeparator());
        Members.set(data, "groupingSeparator", DecimalFormatSymbols.getInstance(locale).getGroupingSeparator());
    }

    private static String[] initials(String[] names) {
        return Arrays.stream(names).map(name -> name.substring(0, Math.min(1, name.length()))).toArray(String[]::new);
    }
}
