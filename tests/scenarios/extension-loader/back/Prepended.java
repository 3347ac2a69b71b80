public class Prepended { public static String FROM = "the back"; }
