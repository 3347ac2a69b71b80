// `System.exit` from any thread runs the hooks and ends the process, whatever the other threads are blocked in.
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;

public class Main {
    public static void main(String[] args) throws Exception {
        Pipe pipe = Pipe.open();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new Thread(() -> {
            try {
                System.exit(42);
            } finally {
                System.out.println("not reached");
            }
        }).start();
        pipe.source().read(ByteBuffer.allocate(1));
    }
}
