// `+` converts each operand as String.valueOf does, from left to right, and always makes a new string.
public class Main {
    static class Loud {
        final String text;

        Loud(String text) {
            this.text = text;
        }

        @Override
        public String toString() {
            System.out.println("converting " + text);
            return text;
        }
    }

    static String join(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
        return z + "|" + b + "|" + c + "|" + s + "|" + i + "|" + j + "|" + f + "|" + d;
    }

    static void printUnits(String text) {
        text.chars().forEach(unit -> System.out.print(Integer.toHexString(unit) + " "));
        System.out.println(text.equals(new String(text.toCharArray())));
    }

    public static void main(String[] args) {
        System.out.println(join(true, Byte.MIN_VALUE, 'c', Short.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE, 1e10f, -0.0));
        System.out.println(join(false, (byte) 0, '0', (short) 0, 0, Long.MAX_VALUE, Float.NaN, 1e-5));

        String nothing = null, empty = "", word = "word";
        Object none = null;
        System.out.println(nothing + none + Integer.valueOf(7) + new StringBuilder("built"));
        System.out.println("<" + new Loud("first") + new Loud(null) + new Loud("last") + ">");
        System.out.println((word + empty == word) + " " + (empty + word).equals(word));

        char accented = '\u00e9', wide = '\u20ac', half = '\ud83d';
        printUnits("a" + accented);
        printUnits(accented + "b" + wide + 1 + word);
        printUnits("\u20ac\0" + half + "\ude00");
        // The recipe uses these two characters as its tags.
        printUnits("\1" + word + "\2");

        try {
            System.out.println("never " + new Object() {
                @Override
                public String toString() {
                    throw new IllegalStateException("from toString");
                }
            });
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
    }
}
