package lib;

public class Lib {
    public static int removedField;
    public static int nowProtected;
    public static int nowConstant;
    public int nowStatic;

    public static void removed(int number, String text) {}

    public static void nowPrivate() {}

    public static void nowInstance() {}

    public void nowFinal() {}

    public static void measure(Shape shape) {}
}
