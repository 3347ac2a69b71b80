// An agent starts before main, rewrites classes as any loader defines them, and can add to the boot class path.
import java.net.*;
import java.util.Arrays;

public class Main {
    public static class Word {
        public String toString() { return "plain"; }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(new Word());
        URL[] path = {Main.class.getProtectionDomain().getCodeSource().getLocation()};
        System.out.println(new URLClassLoader(path, null).loadClass("Main$Word").newInstance());
        System.out.println(Class.forName("Extra").getClassLoader());
        System.out.println(Arrays.asList(Rewriter.instrumentation.getAllLoadedClasses()).contains(Word.class));
        System.out.println(Rewriter.instrumentation.getObjectSize(new long[100]) > 800);
    }
}
