// Parts of the class library that lean on the VM: serialisation, direct buffers, charsets, time and digests.
import java.io.*;
import java.math.BigInteger;
import java.nio.*;
import java.security.MessageDigest;
import java.time.*;
import java.util.*;

public class Main {
    static class Point implements Serializable {
        private static final long serialVersionUID = 1;
        final double[] place = {1.5, -2};
        final float[] weights = {0.25f};
        transient int cache = 9;
        List<Object> more = new ArrayList<>(Arrays.asList("text", Thread.State.NEW));
    }

    public static void main(String[] args) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new Point());
        }
        Point point = (Point) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        System.out.println(Arrays.toString(point.place) + point.weights[0] + " " + point.cache + " " + point.more);
        System.out.println(new BigInteger(1, MessageDigest.getInstance("MD5").digest(bytes.toByteArray())).toString(16));

        ByteBuffer direct = ByteBuffer.allocateDirect(64);
        direct.asIntBuffer().put(new int[] {1, 2, 3, 4, 5, 6, 7, 8});
        long[] longs = new long[4];
        direct.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(longs);
        System.out.println(Long.toHexString(longs[3]) + " " + direct.getShort(3) + " " + direct.get(63));

        for (String charset : new String[] {"UTF-8", "UTF-16", "ISO-8859-1", "Shift_JIS"}) {
            System.out.println(charset + " " + Arrays.toString("é日".getBytes(charset)));
        }
        System.out.println(Instant.ofEpochSecond(1_000_000_000).atZone(ZoneId.of("Europe/Berlin")));
        System.out.println(Math.abs(Instant.now().toEpochMilli() - System.currentTimeMillis()) < 600_000);
        System.out.println(new String("interned").intern() == "interned");
    }
}
