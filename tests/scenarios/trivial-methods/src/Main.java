/** A call of a getter, a setter or an empty method needs no frame, yet dispatches and fails like any other. */
public class Main {
    static class Box {
        int size = 1;
        boolean open = true;
        long weight = 1L << 40;

        int size() { return size; }
        boolean isOpen() { return open; }
        int kind() { return 7; }
        final long weight() { return weight; }
        final void resize(int size) { this.size = size; }
        final void nothing() {}
        final int sizeOf(Box other) { return other.size; }
        static int staticSizeOf(Box box) { return box.size; }
    }

    static class Crate extends Box {
        @Override int size() { return 2; }
        @Override boolean isOpen() { return false; }
        @Override int kind() { return super.size() + 7; }
    }

    static String use(Box box, int how) {
        switch (how) {
            case 0: return "" + box.size();
            case 1: return "" + box.isOpen();
            case 2: return "" + box.kind();
            case 3: return "" + box.weight();
            case 4: box.resize(5); return "" + box.size;
            case 5: box.nothing(); return "nothing";
            case 6: return "" + new Box().sizeOf(box);
            default: return "" + Box.staticSizeOf(box);
        }
    }

    public static void main(String[] args) {
        for (int how = 0; how < 8; how++) {
            StringBuilder line = new StringBuilder();
            for (Box box : new Box[] {new Box(), new Box(), null, new Crate(), null, new Box()}) {
                try {
                    line.append(use(box, how));
                } catch (NullPointerException e) {
                    line.append("null in ").append(e.getStackTrace()[0].getMethodName());
                }
                line.append(';');
            }
            System.out.println(line);
        }
    }
}
