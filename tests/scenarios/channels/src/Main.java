// Channels over files and pipes: scattering, mapping, locks, selectors, and waking a thread that is blocked in one.

import static java.nio.file.StandardOpenOption.*;

import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;

public class Main {
    static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes());
    }

    public static void main(String[] args) throws Exception {
        try (FileChannel file = FileChannel.open(Paths.get("data"), CREATE, READ, WRITE);
                FileChannel other = FileChannel.open(Paths.get("other"), CREATE, READ, WRITE)) {
            System.out.println("gathered " + file.write(new ByteBuffer[] {bytes("hello "), bytes("world")}));
            file.write(bytes("W"), 6);
            MappedByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 11);
            mapped.put(0, (byte) 'H');
            mapped.force();
            file.map(FileChannel.MapMode.PRIVATE, 0, 11).put(1, (byte) '?');
            System.out.println("sent " + file.transferTo(0, 99, other) + " " + new String(Files.readAllBytes(Paths.get("other"))));
            System.out.println("cut to " + file.truncate(5).size() + ", at " + file.position() + ", " + file.read(ByteBuffer.allocate(1)));
            try (FileLock lock = file.lock(0, 3, false)) {
                System.out.println("locked " + lock.isValid() + " " + file.tryLock(3, 2, true).isShared());
                file.tryLock();
            } catch (OverlappingFileLockException e) {
                System.out.println("overlapping");
            }
        }

        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open()) {
            pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            System.out.println("ready " + selector.selectNow() + " " + pipe.source().read(ByteBuffer.allocate(8)));
            System.out.println("woken " + selector.wakeup().select());
            pipe.sink().write(bytes("abc"));
            System.out.println("ready " + selector.select() + " " + pipe.source().read(ByteBuffer.allocate(8)));
        }

        Pipe silent = Pipe.open();
        Thread reader = new Thread(() -> {
            try {
                silent.source().read(ByteBuffer.allocate(1));
            } catch (Exception e) {
                System.out.println(e);
            }
        });
        reader.start();
        Thread.sleep(50);
        reader.interrupt();
        reader.join();
    }
}
