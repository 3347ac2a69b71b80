package clinit.system.os;

import android.os.IBinder;
import android.os.ParcelFileDescriptor;
import clinit.system.Handles;
import clinit.system.Implements;
import java.io.FileDescriptor;
import java.io.FileNotFoundException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** {@code Parcel}. No parcel leaves the process, so a binder in one is simply kept. */
@Implements(value = "android.os.Parcel", ignoring = {"markSensitive", "markForBinder", "isForRpc", "restoreAllowFds"})
final class ParcelNatives {
    private ParcelNatives() {}

    private static ParcelData data(long handle) {
        return Handles.get(handle);
    }

    static long create() {
        return Handles.add(new ParcelData());
    }

    static void destroy(long handle) {
        Handles.free(handle);
    }

    static void freeBuffer(long handle) {
        data(handle).resize(0);
    }

    static int dataSize(long handle) {
        return Math.max(data(handle).size, data(handle).position);
    }

    static int dataAvail(long handle) {
        return dataSize(handle) - dataPosition(handle);
    }

    static int dataPosition(long handle) {
        return data(handle).position;
    }

    static int dataCapacity(long handle) {
        return data(handle).bytes.length;
    }

    static void setDataSize(long handle, int size) {
        data(handle).resize(size);
    }

    static void setDataPosition(long handle, int position) {
        data(handle).position = position;
    }

    static void setDataCapacity(long handle, int capacity) {
        data(handle).reserve(capacity);
    }

    static boolean pushAllowFds() {
        return true;
    }

    static void writeInt(long handle, int value) {
        data(handle).writeInt(value);
    }

    static int readInt(long handle) {
        return data(handle).readInt();
    }

    static void writeLong(long handle, long value) {
        data(handle).writeLong(value);
    }

    static long readLong(long handle) {
        return data(handle).readLong();
    }

    static void writeFloat(long handle, float value) {
        writeInt(handle, Float.floatToRawIntBits(value));
    }

    static float readFloat(long handle) {
        return Float.intBitsToFloat(readInt(handle));
    }

    static void writeDouble(long handle, double value) {
        writeLong(handle, Double.doubleToRawLongBits(value));
    }

    static double readDouble(long handle) {
        return Double.longBitsToDouble(readLong(handle));
    }

    static void writeString(long handle, String text) {
        writeString16(handle, text);
    }

    static String readString(long handle) {
        return readString16(handle);
    }

    /** It goes unit by unit, so that a lone surrogate survives. */
    static void writeString16(long handle, String text) {
        writeInt(handle, text == null ? -1 : text.length());
        if (text != null) {
            ByteBuffer units = ByteBuffer.allocate(2 * text.length()).order(ByteOrder.LITTLE_ENDIAN);
            units.asCharBuffer().put(text);
            data(handle).writeBytes(units.array(), 0, units.capacity(), 2);
        }
    }

    static String readString16(long handle) {
        byte[] units = dataAvail(handle) < 4 ? null : data(handle).readBytes(2 * readInt(handle), 2);
        return units == null ? null : ByteBuffer.wrap(units).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer().toString();
    }

    static void writeString8(long handle, String text) {
        byte[] bytes = text == null ? null : text.getBytes(StandardCharsets.UTF_8);
        writeInt(handle, bytes == null ? -1 : bytes.length);
        if (bytes != null) {
            data(handle).writeBytes(bytes, 0, bytes.length, 1);
        }
    }

    static String readString8(long handle) {
        byte[] bytes = data(handle).readBytes(readInt(handle), 1);
        return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
    }

    static void writeByteArray(long handle, byte[] bytes, int offset, int length) {
        writeInt(handle, length);
        data(handle).writeBytes(bytes, offset, length, 0);
    }

    static byte[] createByteArray(long handle) {
        return data(handle).readBytes(readInt(handle), 0);
    }

    static boolean readByteArray(long handle, byte[] into, int length) {
        byte[] bytes = createByteArray(handle);
        boolean fits = bytes != null && bytes.length == length;
        if (fits) {
            System.arraycopy(bytes, 0, into, 0, length);
        }
        return fits;
    }

    /** The zero after the length says that the bytes follow, and are not in shared memory. */
    static void writeBlob(long handle, byte[] bytes, int offset, int length) {
        writeInt(handle, bytes == null ? -1 : length);
        if (bytes != null) {
            writeInt(handle, 0);
            data(handle).writeBytes(bytes, offset, length, 0);
        }
    }

    static byte[] readBlob(long handle) {
        int length = readInt(handle);
        return length < 0 || readInt(handle) != 0 ? null : data(handle).readBytes(length, 0);
    }

    static void writeStrongBinder(long handle, IBinder binder) {
        data(handle).writeObject(binder);
    }

    static Object readStrongBinder(long handle) {
        return data(handle).readObject();
    }

    static void writeFileDescriptor(long handle, FileDescriptor file) throws Exception {
        data(handle).writeObject(OsNatives.dup(file));
    }

    static FileDescriptor readFileDescriptor(long handle) throws Exception {
        FileDescriptor file = (FileDescriptor) data(handle).readObject();
        return file == null ? null : OsNatives.dup(file);
    }

    static void writeInterfaceToken(long handle, String name) {
        writeInt(handle, 0);
        writeString16(handle, name);
    }

    static void enforceInterface(long handle, String name) {
        readInt(handle);
        if (!name.equals(readString16(handle))) {
            throw new SecurityException("Binder invocation to an incorrect interface");
        }
    }

    static byte[] marshall(long handle) {
        if (!data(handle).objects.isEmpty()) {
            throw new RuntimeException("Tried to marshall a Parcel that contained Binder objects.");
        }
        return Arrays.copyOf(data(handle).bytes, data(handle).size);
    }

    static void unmarshall(long handle, byte[] bytes, int offset, int length) {
        data(handle).resize(0);
        data(handle).writeBytes(bytes, offset, length, 0);
    }

    static void appendFrom(long handle, long other, int offset, int length) {
        data(handle).append(data(other), offset, length);
    }

    static int compareData(long handle, long other) {
        return range(handle, 0, dataSize(handle)).compareTo(range(other, 0, dataSize(other)));
    }

    static boolean compareDataInRange(long handle, int offset, long other, int otherOffset, int length) {
        return range(handle, offset, length).equals(range(other, otherOffset, length));
    }

    private static ByteBuffer range(long handle, int offset, int length) {
        return ByteBuffer.wrap(data(handle).bytes, offset, length);
    }

    static boolean hasFileDescriptors(long handle) {
        return hasFileDescriptorsInRange(handle, 0, dataSize(handle));
    }

    static boolean hasFileDescriptorsInRange(long handle, int offset, int length) {
        return data(handle).has(FileDescriptor.class, offset, length);
    }

    static boolean hasBinders(long handle) {
        return hasBindersInRange(handle, 0, dataSize(handle));
    }

    static boolean hasBindersInRange(long handle, int offset, int length) {
        return data(handle).has(IBinder.class, offset, length);
    }

    /** Before API 29, {@code ParcelFileDescriptor} opens its files through these. */
    static FileDescriptor openFileDescriptor(String path, int mode) throws FileNotFoundException {
        int access = (mode & ParcelFileDescriptor.MODE_READ_WRITE) == ParcelFileDescriptor.MODE_READ_WRITE ? 2
                : (mode & ParcelFileDescriptor.MODE_WRITE_ONLY) != 0 ? 1 : 0;
        int flags = access
                | ((mode & ParcelFileDescriptor.MODE_CREATE) != 0 ? 0100 : 0)
                | ((mode & ParcelFileDescriptor.MODE_TRUNCATE) != 0 ? 01000 : 0)
                | ((mode & ParcelFileDescriptor.MODE_APPEND) != 0 ? 02000 : 0);
        try {
            return OsNatives.open(path, flags, 0660);
        } catch (Exception failure) {
            throw new FileNotFoundException(failure.getMessage());
        }
    }

    static FileDescriptor dupFileDescriptor(FileDescriptor file) throws Exception {
        return OsNatives.dup(file);
    }

    static void closeFileDescriptor(FileDescriptor file) throws Exception {
        OsNatives.close(file);
    }
}
