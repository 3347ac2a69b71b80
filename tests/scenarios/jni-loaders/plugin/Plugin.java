import java.io.File;

public class Plugin implements Runnable {
    static native int answer();

    @Override
    public void run() {
        System.load(new File("libnative.so").getAbsolutePath());
        System.out.println(answer());
    }
}
