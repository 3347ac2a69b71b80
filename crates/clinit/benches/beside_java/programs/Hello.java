/** Does next to nothing, so that its time is that of start-up. */
public class Hello {
    public static void main(String[] args) {
        System.out.println("Hello");
    }
}
