// Natives stay right while other threads use the same memory.
import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

public class Main {
    static volatile boolean isOver;

    static <T> FutureTask<T> start(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    static void countOutsideTheHeap() throws Exception {
        VarHandle longs = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
        ByteBuffer counter = ByteBuffer.allocateDirect(16).alignedSlice(8);
        Callable<Void> count = () -> {
            for (int i = 0; i < 20_000; i++) longs.getAndAdd(counter, 0, 1L);
            return null;
        };
        FutureTask<Void> other = start(count);
        count.call();
        other.get();
        System.out.println("counted " + (long) longs.getVolatile(counter, 0));
    }

    static void copyWhatKeepsChanging() throws Exception {
        Object[] source = new Object[64], target = new String[64];
        FutureTask<Void> spoiler = start(() -> {
            for (int i = 0; !isOver; i++) source[0] = i % 2 == 0 ? "fits" : (Object) 1;
            return null;
        });
        int misfits = 0;
        for (int i = 0; i < 5_000; i++) {
            try {
                System.arraycopy(source, 0, target, 0, source.length);
            } catch (ArrayStoreException refused) {
                // Either outcome is right.
            }
            if (target[0] instanceof Integer) misfits++;
        }
        isOver = true;
        spoiler.get();
        System.out.println("misfits " + misfits);
    }

    static void internTheSameTexts() throws Exception {
        Callable<String[]> intern = () -> {
            String[] texts = new String[20_000];
            Arrays.setAll(texts, i -> ("text " + i).intern());
            return texts;
        };
        FutureTask<String[]> other = start(intern);
        System.out.println("one of each " + Arrays.equals(intern.call(), other.get(), (a, b) -> a == b ? 0 : 1));
    }

    /** Gives how many calls it took to inflate the data into an array of this size. */
    static int roundTrip(byte[] data, int level, int room) throws Exception {
        Deflater deflater = new Deflater(level);
        deflater.setInput(data);
        deflater.finish();
        byte[] packed = new byte[2 * data.length], piece = new byte[room];
        int packedLength = deflater.deflate(packed), calls = 0;
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, packedLength + 7);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (; out.size() < data.length; calls++) out.write(piece, 0, inflater.inflate(piece));
        inflater.inflate(piece);
        return Arrays.equals(data, out.toByteArray()) && inflater.finished() && inflater.getRemaining() == 7 ? calls : -1;
    }

    static void compress() throws Exception {
        byte[] noise = new byte[200_000], zeros = new byte[200_000];
        new Random(1).nextBytes(noise);
        for (int room : new int[] {100, 32 << 10, 200_000, 300_000}) {
            FutureTask<Integer> other = start(() -> roundTrip(zeros, 9, room));
            System.out.println(room + ": " + roundTrip(noise, 0, room) + " " + roundTrip(noise, 6, room) + " " + other.get());
        }
    }

    public static void main(String[] args) throws Exception {
        countOutsideTheHeap();
        copyWhatKeepsChanging();
        internTheSameTexts();
        compress();
    }
}
