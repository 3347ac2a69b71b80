package lib;

public class Lib {
    protected static int nowProtected;
    public static final int nowConstant = 0;
    public static int nowStatic;

    private static void nowPrivate() {}

    public void nowInstance() {}

    public final void nowFinal() {}

    public static void measure(Shape shape) {
        shape.area();
    }
}
