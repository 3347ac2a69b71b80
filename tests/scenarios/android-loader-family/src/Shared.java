public class Shared {
    public static String version() {
        return "the app's";
    }
}
