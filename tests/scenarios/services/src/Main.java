// Resources and `ServiceLoader` go through every entry of the class path, in order.
import java.io.*;
import java.net.URL;
import java.util.*;

public class Main {
    public static class First implements Runnable { public void run() { System.out.println("first provider"); } }

    public static void main(String[] args) throws IOException {
        for (Runnable provider : ServiceLoader.load(Runnable.class)) provider.run();
        for (URL url : Collections.list(Main.class.getClassLoader().getResources("text/note.txt"))) {
            System.out.println(url.getProtocol() + ": " + new BufferedReader(new InputStreamReader(url.openStream())).readLine());
        }
        System.out.println(Main.class.getResourceAsStream("/text/note.txt").read() + " " + Main.class.getResource("absent"));
        System.out.println(ResourceBundle.getBundle("text.Words", Locale.GERMANY).getString("yes"));
        System.out.println(Object.class.getResourceAsStream("Object.class").read());
    }
}
