package clinit.system.os;

import clinit.Device;
import clinit.system.Implements;
import clinit.system.Phone;
import clinit.system.res.Archives;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** {@code SystemProperties}: those of the framework's build, under the name that the built-in {@code Build} has too. */
@Implements(value = "android.os.SystemProperties", ignoring = {"add_change_callback", "report_sysprop_change", "find"})
final class PropertyNatives {
    private static final Map<String, String> PROPERTIES = new ConcurrentHashMap<>();
    private static final List<String> TRUE = Arrays.asList("1", "y", "yes", "true", "on");
    private static final List<String> FALSE = Arrays.asList("0", "n", "no", "false", "off");

    static {
        for (String line : new String(Archives.readOfFramework("build.prop"), StandardCharsets.UTF_8).split("\n")) {
            int equals = line.indexOf('=');
            if (line.startsWith("ro.build.version.") && equals > 0) {
                PROPERTIES.put(line.substring(0, equals), line.substring(equals + 1));
            }
        }
        for (String name : new String[] {"board", "brand", "device", "manufacturer", "model", "name"}) {
            PROPERTIES.put("ro.product." + name, "clinit");
        }
        String release = PROPERTIES.get("ro.build.version.release");
        String[] pairs = {
            "ro.hardware", "clinit",
            "ro.build.id", "clinit",
            "ro.build.display.id", "clinit",
            "ro.build.type", "user",
            "ro.build.tags", "release-keys",
            "ro.build.fingerprint", "clinit/clinit/clinit:" + release + "/clinit/1:user/release-keys",
            "ro.build.version.incremental", "1",
            "ro.build.version.release_or_codename", release,
            "ro.product.cpu.abi", Device.abi(),
            "ro.product.cpu.abilist", Device.abi(),
            "ro.product.cpu.abilist64", Device.abi(),
            "ro.sf.lcd_density", Integer.toString(Phone.DENSITY),
            "dalvik.vm.heapgrowthlimit", "256m",
            "dalvik.vm.heapsize", "512m",
        };
        for (int i = 0; i < pairs.length; i += 2) {
            PROPERTIES.put(pairs[i], pairs[i + 1]);
        }
    }

    private PropertyNatives() {}

    static String get(String name) {
        return get(name, "");
    }

    static String get(String name, String fallback) {
        String value = PROPERTIES.getOrDefault(name, "");
        return value.isEmpty() && fallback != null ? fallback : value;
    }

    static int get_int(String name, int fallback) {
        return (int) get_long(name, fallback);
    }

    static long get_long(String name, long fallback) {
        try {
            return get(name).isEmpty() ? fallback : Long.decode(get(name));
        } catch (NumberFormatException notANumber) {
            return fallback;
        }
    }

    static boolean get_boolean(String name, boolean fallback) {
        return fallback ? !FALSE.contains(get(name)) : TRUE.contains(get(name));
    }

    static void set(String name, String value) {
        if (name.startsWith("ro.")) {
            throw new RuntimeException("failed to set system property");
        }
        PROPERTIES.put(name, value == null ? "" : value);
    }
}
