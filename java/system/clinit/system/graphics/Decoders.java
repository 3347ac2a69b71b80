package clinit.system.graphics;

import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import android.graphics.ColorSpace;
import android.graphics.ImageDecoder;
import android.graphics.Rect;
import clinit.system.Call;
import clinit.system.Handles;
import clinit.system.Implements;
import clinit.system.Members;
import clinit.system.res.OpenAsset;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The two ways to decode an image. Both read only its header. */
final class Decoders {
    private Decoders() {}

    /** The bytes of whichever kind of source the call names. */
    private static byte[] content(Call call) throws IOException {
        Object source = call.arguments[0];
        if (source instanceof Number) {
            return Handles.<OpenAsset>get(((Number) source).longValue()).bytes;
        }
        if (source instanceof byte[]) {
            int offset = (Integer) call.arguments[1];
            return Arrays.copyOfRange((byte[]) source, offset, offset + (Integer) call.arguments[2]);
        }
        if (source instanceof ByteBuffer) {
            byte[] bytes = new byte[((ByteBuffer) source).remaining()];
            ((ByteBuffer) source).duplicate().get(bytes);
            return bytes;
        }
        InputStream stream = source instanceof FileDescriptor ? new FileInputStream((FileDescriptor) source) : (InputStream) source;
        return libcore.io.Streams.readFullyNoClose(stream);
    }

    @Implements(value = "android.graphics.BitmapFactory", ignoring = "isSeekable")
    static final class Factory {
        /** Each of its natives decodes one kind of source. */
        static Object other(Call call) throws IOException {
            ImageHeader header = ImageHeader.of(content(call));
            BitmapFactory.Options given = call.first(BitmapFactory.Options.class);
            BitmapFactory.Options options = given == null ? new BitmapFactory.Options() : given;
            if (header == null) {
                options.outWidth = options.outHeight = -1;
                return null;
            }
            float scale = 1f / Math.max(1, options.inSampleSize);
            boolean isScaled = options.inScaled && options.inDensity != 0 && options.inTargetDensity != 0;
            if (isScaled && !options.inJustDecodeBounds && options.inDensity != options.inScreenDensity) {
                scale *= (float) options.inTargetDensity / options.inDensity;
            }
            options.outWidth = Math.round(header.width * scale);
            options.outHeight = Math.round(header.height * scale);
            options.outMimeType = header.mimeType;
            if (call.first(Rect.class) != null) {
                header.getPadding(call.first(Rect.class), scale);
            }
            return options.inJustDecodeBounds ? null : Bitmaps.decoded(header, options.outWidth, options.outHeight, options.inMutable);
        }
    }

    @Implements("android.graphics.ImageDecoder")
    static final class Decoder {
        private final ImageHeader header;
        private float scale = 1;

        private Decoder(ImageHeader header) {
            this.header = header;
        }

        static ImageDecoder create(Call call) throws IOException {
            ImageHeader header = ImageHeader.of(content(call));
            if (header == null) {
                throw new IOException("Failed to create image decoder with message 'unimplemented'");
            }
            return Members.create(ImageDecoder.class, Handles.add(new Decoder(header)), header.width, header.height, false, header.ninePatch != null);
        }

        static Bitmap decodeBitmap(long handle, int width, int height, Rect crop, boolean isMutable) {
            Decoder decoder = Handles.get(handle);
            decoder.scale = (float) width / decoder.header.width;
            return Bitmaps.decoded(decoder.header, crop == null ? width : crop.width(), crop == null ? height : crop.height(), isMutable);
        }

        static void getPadding(long handle, Rect padding) {
            Decoder decoder = Handles.get(handle);
            decoder.header.getPadding(padding, decoder.scale);
        }

        static String getMimeType(long handle) {
            return Handles.<Decoder>get(handle).header.mimeType;
        }

        static ColorSpace getColorSpace() {
            return Bitmaps.computeColorSpace();
        }

        static void close(long handle) {
            Handles.free(handle);
        }
    }
}
