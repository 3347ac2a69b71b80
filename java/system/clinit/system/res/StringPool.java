package clinit.system.res;

import clinit.system.Handles;
import clinit.system.Implements;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The strings of a table or of an XML file. */
final class StringPool {
    static final int KIND = 0x0001;
    private static final int IS_UTF8 = 0x100;
    private static final int END_OF_SPANS = -1;

    /** For the framework's {@code StringBlock}. */
    final long handle = Handles.add(this);

    private final Chunks file;
    private final int chunk;

    StringPool(Chunks file, int chunk) {
        this.file = file;
        this.chunk = chunk;
    }

    int size() {
        return file.i32(chunk + 8);
    }

    /** Null if there is no such string. A length takes a second unit if the top bit of its first is set. */
    String get(int index) {
        if (index < 0 || index >= size()) {
            return null;
        }
        int at = chunk + file.i32(chunk + 20) + file.i32(file.body(chunk) + 4 * index);
        if ((file.i32(chunk + 16) & IS_UTF8) == 0) {
            boolean isLong = file.u16(at) >= 0x8000;
            int length = isLong ? (file.u16(at) & 0x7fff) << 16 | file.u16(at + 2) : file.u16(at);
            return file.text(at + (isLong ? 4 : 2), 2 * length, StandardCharsets.UTF_16LE);
        }
        // The length in characters comes before that in bytes.
        at += file.u8(at) >= 0x80 ? 2 : 1;
        boolean isLong = file.u8(at) >= 0x80;
        int length = isLong ? (file.u8(at) & 0x7f) << 8 | file.u8(at + 1) : file.u8(at);
        return file.text(at + (isLong ? 2 : 1), length, StandardCharsets.UTF_8);
    }

    /** The tag, first and last character of each span in turn, or null for plain text. */
    int[] spans(int index) {
        if (index >= file.i32(chunk + 12)) {
            return null;
        }
        int first = chunk + file.i32(chunk + 24) + file.i32(file.body(chunk) + 4 * (size() + index));
        int count = 0;
        while (file.i32(first + 4 * count) != END_OF_SPANS) {
            count += 3;
        }
        int[] spans = new int[count];
        Arrays.setAll(spans, i -> file.i32(first + 4 * i));
        return count == 0 ? null : spans;
    }

    @Implements("android.content.res.StringBlock")
    static final class Natives {
        static int getSize(long pool) {
            return Handles.<StringPool>get(pool).size();
        }

        static String getString(long pool, int index) {
            String text = Handles.<StringPool>get(pool).get(index);
            if (text == null) {
                throw new IndexOutOfBoundsException();
            }
            return text;
        }

        static int[] getStyle(long pool, int index) {
            return Handles.<StringPool>get(pool).spans(index);
        }

        /** A pool lives as long as its file, which other blocks may still be reading. */
        static void destroy() {}
    }
}
