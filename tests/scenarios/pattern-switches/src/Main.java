// A switch over patterns takes the first label that matches, and goes on to the next if its guard fails.
import java.util.Arrays;

public class Main {
    sealed interface Shape permits Square, Special {}

    record Square(int side) implements Shape {}

    enum Special implements Shape { POINT, PLANE {} }

    static String ofObject(Object value) {
        return switch (value) {
            case null -> "null";
            case Square(int side) when side > 9 -> "large square";
            case Square square -> "square";
            case int[] numbers -> "numbers";
            case CharSequence text when text.isEmpty() -> "empty";
            case String text -> "text";
            default -> "other";
        };
    }

    static String ofString(String value) {
        return switch (value) {
            case "one", "\u20ac" -> "listed";
            case String text when text.length() > 3 -> "long";
            case String text -> "short";
        };
    }

    static String ofCharacter(Character value) {
        return switch (value) {
            case 'a' -> "a";
            case Character other -> "not a";
        };
    }

    static String ofEnum(Special value) {
        return switch (value) {
            case PLANE -> "plane";
            case Special special when special.ordinal() > 0 -> "later";
            case Special special -> "first";
        };
    }

    static String ofShape(Shape value) {
        return switch (value) {
            case Special.POINT -> "point";
            case Special.PLANE -> "plane";
            case Square square -> "square";
        };
    }

    public static void main(String[] args) {
        for (Object value : Arrays.asList(null, new Square(10), new Square(1), new int[0], "", "a", new StringBuilder("b"))) {
            System.out.println(ofObject(value));
        }
        System.out.println(String.join(" ", ofString("one"), ofString("\u20ac"), ofString("three"), ofString("two")));
        System.out.println(ofCharacter('a') + ", " + ofCharacter('b'));
        System.out.println(ofEnum(Special.POINT) + " " + ofEnum(Special.PLANE));
        System.out.println(ofShape(Special.POINT) + " " + ofShape(Special.PLANE) + " " + ofShape(new Square(1)));
    }
}
