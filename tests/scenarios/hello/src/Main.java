/** The JDK boots, and the main method gets its arguments. */
public class Main {
    public static void main(String[] args) {
        System.out.println("Hello, " + String.join(" and ", args));
    }
}
