package clinit.system.runtime;

import android.util.Log;
import clinit.system.Call;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.res.Qualifiers;
import java.io.FileDescriptor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** The methods that Android's {@code java.*} has beyond the JDK's, as far as the framework calls them. */
final class JavaAdditions {
    private JavaAdditions() {}

    @Implements("java.lang.System")
    static final class OfSystem {
        static void arraycopy(Object from, int fromIndex, Object to, int toIndex, int length) {
            System.arraycopy(from, fromIndex, to, toIndex, length);
        }

        static void logE(String message, Call call) {
            Log.e("System", message, call.first(Throwable.class));
        }

        static void logW(String message, Call call) {
            Log.w("System", message, call.first(Throwable.class));
        }

        static void logI(String message, Call call) {
            Log.i("System", message, call.first(Throwable.class));
        }
    }

    @Implements(value = "java.io.FileDescriptor", ignoring = {"getOwnerId", "setOwnerId", "isSocket"})
    static final class OfFileDescriptor {
        static int getInt(FileDescriptor descriptor) {
            return Members.get(descriptor, "fd");
        }

        static void setInt(FileDescriptor descriptor, int number) {
            Members.set(descriptor, "fd", number);
        }

        static FileDescriptor release(FileDescriptor descriptor) {
            FileDescriptor taken = new FileDescriptor();
            setInt(taken, getInt(descriptor));
            setInt(descriptor, -1);
            return taken;
        }
    }

    @Implements("java.util.LinkedHashMap")
    static final class OfLinkedHashMap {
        static Map.Entry<?, ?> eldest(LinkedHashMap<?, ?> map) {
            return map.isEmpty() ? null : map.entrySet().iterator().next();
        }
    }

    /** These came with JDK 21, and API 35 uses them. */
    @Implements({"java.util.List", "java.util.ArrayList"})
    static final class OfList {
        static Object getFirst(Object list) {
            return ((List<?>) list).iterator().next();
        }

        static Object getLast(Object list) {
            return ((List<?>) list).listIterator(((List<?>) list).size()).previous();
        }

        static Object removeLast(Object list) {
            Object last = getLast(list);
            ((List<?>) list).remove(((List<?>) list).size() - 1);
            return last;
        }
    }

    @Implements("java.lang.Math")
    static final class OfMath {
        static int clamp(long value, int least, int most) {
            return (int) Math.min(most, Math.max(value, least));
        }

        static float clamp(float value, float least, float most) {
            return Math.min(most, Math.max(value, least));
        }

        static int randomIntInternal() {
            return ThreadLocalRandom.current().nextInt();
        }
    }

    @Implements("java.util.Arrays")
    static final class OfArrays {
        static void checkOffsetAndCount(int length, int offset, int count) {
            if (offset < 0 || count < 0 || count > length - offset) {
                throw new ArrayIndexOutOfBoundsException("length=" + length + "; regionStart=" + offset + "; regionLength=" + count);
            }
        }
    }

    @Implements("java.lang.Byte")
    static final class OfByte {
        static String toHexString(byte value, boolean isUpperCase) {
            return String.format(isUpperCase ? "%02X" : "%02x", value);
        }
    }

    @Implements("java.util.Locale")
    static final class OfLocale {
        static String adjustLanguageCode(String language) {
            return Qualifiers.oldCodeOf(language.toLowerCase(Locale.US));
        }
    }

    @Implements(value = {"java.text.DateFormat", "java.net.InetAddress"}, ignoring = {"set24HourTimePref", "clearDnsCache"})
    static final class Settings {}
}
