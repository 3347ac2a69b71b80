package clinit.system.graphics;

import android.graphics.Rect;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** What the start of an image file says: its size, and for a nine-patch how it stretches. */
final class ImageHeader {
    /** The size of {@code Res_png_9patch}, and where it has its four paddings. */
    static final int NINE_PATCH_SIZE = 32;
    private static final int PADDING = 12;

    final String mimeType;
    final int width;
    final int height;
    /** Null for a plain image. */
    byte[] ninePatch;

    private ImageHeader(String format, int width, int height) {
        this.mimeType = "image/" + format;
        this.width = width;
        this.height = height;
    }

    /** Null if the bytes are no image. */
    static ImageHeader of(byte[] bytes) {
        ByteBuffer big = ByteBuffer.wrap(bytes);
        ByteBuffer little = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        String start = new String(bytes, 0, Math.min(bytes.length, 16), StandardCharsets.ISO_8859_1);
        try {
            if (start.startsWith("PNG", 1)) {
                return ofPng(big);
            } else if (start.startsWith("\u00ff\u00d8")) {
                return ofJpeg(big);
            } else if (start.startsWith("WEBP", 8)) {
                return ofWebp(little);
            } else if (start.startsWith("GIF8")) {
                return new ImageHeader("gif", little.getChar(6), little.getChar(8));
            }
            return start.startsWith("BM") ? new ImageHeader("bmp", little.getInt(18), Math.abs(little.getInt(22))) : null;
        } catch (IndexOutOfBoundsException | IllegalArgumentException cutShort) {
            return null;
        }
    }

    private static ImageHeader ofPng(ByteBuffer file) {
        ImageHeader header = new ImageHeader("png", file.getInt(16), file.getInt(20));
        for (int chunk = 8; chunk + 12 <= file.limit() && file.getInt(chunk) >= 0; chunk += 12 + file.getInt(chunk)) {
            if (new String(file.array(), chunk + 4, 4, StandardCharsets.ISO_8859_1).equals("npTc")) {
                header.ninePatch = Arrays.copyOfRange(file.array(), chunk + 8, Math.min(file.limit(), chunk + 8 + file.getInt(chunk)));
            }
        }
        return header;
    }

    /** The size is in the first frame's segment. */
    private static ImageHeader ofJpeg(ByteBuffer file) {
        for (int segment = 2; ; segment += 2 + file.getChar(segment + 2)) {
            int marker = file.getChar(segment);
            if ((marker & 0xfff0) == 0xffc0 && marker != 0xffc4 && marker != 0xffc8 && marker != 0xffcc) {
                return new ImageHeader("jpeg", file.getChar(segment + 7), file.getChar(segment + 5));
            }
        }
    }

    /** The last letter of the first chunk's name tells a lossless image, an extended one and a lossy one apart. */
    private static ImageHeader ofWebp(ByteBuffer file) {
        switch (file.get(15)) {
            case 'L': return new ImageHeader("webp", 1 + (file.getInt(21) & 0x3fff), 1 + (file.getInt(21) >> 14 & 0x3fff));
            case 'X': return new ImageHeader("webp", 1 + (file.getInt(24) & 0xffffff), 1 + (file.getInt(26) >>> 8));
            default: return new ImageHeader("webp", file.getChar(26) & 0x3fff, file.getChar(28) & 0x3fff);
        }
    }

    void getPadding(Rect padding, float scale) {
        int[] sides = new int[4];
        for (int side = 0; ninePatch != null && ninePatch.length >= NINE_PATCH_SIZE && side < 4; side++) {
            sides[side] = Math.round(scale * ByteBuffer.wrap(ninePatch).getInt(PADDING + 4 * side));
        }
        padding.set(sides[0], sides[2], sides[1], sides[3]);
    }
}
