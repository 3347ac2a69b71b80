import java.lang.invoke.MethodHandles;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.CRC32;

/** What threads do beside one another gives the same as what one does alone, in the common cases and in the rest. */
public class Main {
    enum Colour { RED, GREEN }

    record Key(Object part, long number, boolean flag, double share) {}

    static final Object[] PARTS = {null, "text", "t\u20acxt", "", -7, 1L << 40, 'c', 2.5, List.of(1), "x".repeat(5000)};

    static void texts(List<Object> results) {
        for (Object part : PARTS) {
            Key key = new Key(part, -3, true, 0.5);
            results.add(("[" + part + '\u20ac' + Long.MIN_VALUE + false).hashCode() + " " + ("\u00e9" + part).length());
            results.add(key.hashCode() + " " + key.toString().hashCode());
            results.add(Arrays.stream(PARTS).filter(other -> key.equals(new Key(other, -3, true, 0.5))).count());
        }
        Key red = new Key(Colour.RED, 0, false, Double.NaN);
        results.add(red + " " + red.equals(new Key(Colour.GREEN, 0, false, Double.NaN)));
        results.add(red.hashCode() == ((Colour.RED.hashCode() * 31) * 31 + 1237) * 31 + Double.hashCode(Double.NaN));
        results.add(new Key(new String("text"), 1, true, 0).equals(new Key("text", 1, true, 0)));
        results.add(new String("text").intern() == PARTS[1]);
    }

    static void arrays(List<Object> results) throws Exception {
        String[] strings = new String[4];
        System.arraycopy(PARTS, 0, strings, 0, 2);
        try {
            System.arraycopy(PARTS, 2, strings, 1, 3);
        } catch (ArrayStoreException e) {
            results.add(Arrays.deepHashCode(strings));
        }
        results.add(Arrays.deepToString(new long[2][1][3]) + Arrays.deepToString(new String[2][0][]));
        byte[] bytes = "0123456789".repeat(30).getBytes(), copy = new byte[290];
        ByteBuffer.allocateDirect(300).put(bytes).position(10).get(copy);
        CRC32 sum = new CRC32();
        sum.update(copy, 1, 280);
        sum.update(PARTS[9].toString().getBytes());
        long[] filled = new long[300];
        Arrays.fill(filled, 1, 299, -2);
        results.add(sum.getValue() + " " + Arrays.hashCode(filled));
        for (String name : List.of("SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512")) {
            results.add(new BigInteger(1, MessageDigest.getInstance(name).digest(copy)).toString(16).substring(0, 12));
        }
    }

    static void classes(List<Object> results) throws Exception {
        Class<?> key = Class.forName("Main$Key");
        results.add(key.getModifiers() + " " + key.getSuperclass() + " " + Key[].class.getModifiers());
        try {
            Class.forName("java/lang/String", false, null);
        } catch (ClassNotFoundException e) {
            results.add(e.getMessage());
        }
    }

    static void stacks(List<Object> results) throws Exception {
        Callable<Throwable> make = () -> new IllegalStateException() {};
        results.add(Arrays.stream(make.call().getStackTrace()).skip(1).limit(2).map(StackTraceElement::getMethodName).toList());
        results.add(((MethodHandles.Lookup) MethodHandles.class.getMethod("lookup").invoke(null)).lookupClass());
    }

    static List<Object> all() throws Exception {
        List<Object> results = new ArrayList<>();
        texts(results);
        arrays(results);
        classes(results);
        stacks(results);
        return results;
    }

    public static void main(String[] args) throws Exception {
        List<Object> alone = all();
        alone.forEach(System.out::println);
        Callable<Boolean> agrees = () -> {
            boolean isSame = true;
            for (int round = 0; round < 20; round++) isSame &= all().equals(alone);
            return isSame;
        };
        ExecutorService pool = Executors.newCachedThreadPool();
        for (Future<Boolean> outcome : pool.invokeAll(List.of(agrees, agrees, agrees))) System.out.println(outcome.get());
        pool.shutdown();
    }
}
