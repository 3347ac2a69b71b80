public class Shared { public static String origin() { return "app"; } }
