// A NullPointerException says what failed: HotSpot from JDK 14 also says what was null, and ART has its own words.
import java.util.List;

public class Main {
    static class Node {
        Node next;
        long weight;
        Node[] children;

        Node next() {
            return next;
        }

        Object call(String a, Object[] b, StringBuilder c, int d) {
            return null;
        }

        void own() {
            next.next = null;
        }
    }

    static class Leaf extends Node {}

    static Node root;
    static int[][][][][][][] deep = new int[1][1][1][1][1][1][];
    static int zero;
    static Object sink;

    static Node none() {
        return null;
    }

    static int zero() {
        return 0;
    }

    static void fail(int which, long wide, Node parameter, Leaf leaf, boolean[] flags, double[] numbers) {
        Node node = new Node();
        Node local = none();
        switch (which) {
            case 0: sink = parameter.next; break;
            case 1: local.weight = wide; break;
            case 2: sink = root.next; break;
            case 3: sink = node.next.next; break;
            case 4: node.next().call("", null, null, 1); break;
            case 5: node.call("", null, null, 1).toString(); break;
            case 6: sink = flags[0]; break;
            case 7: numbers[1] = 2; break;
            case 8: sink = node.children.length; break;
            case 9: node.children = new Node[300]; node.children[200].next(); break;
            case 10: node.children = new Node[1]; node.children[zero()].next(); break;
            case 11: node.children = new Node[1]; node.children[zero * 2].next(); break;
            case 12: node.children = new Node[1]; node.children[zero].next(); break;
            case 13: sink = deep[0][0][0][0][0][0][0]; break;
            case 14: node.next = node; sink = node.next.next.next.next.next.next.children[0]; break;
            case 15: (zero == 0 ? local : node).next(); break;
            case 16: synchronized (local) { sink = null; } break;
            case 17: throw (RuntimeException) sink;
            case 18: ((List<?>) sink).size(); break;
            case 19: parameter = none(); parameter.next(); break;
            case 20: node.own(); break;
            case 21: sink = leaf.weight; break;
            case 22: sink = (new Node[1])[0].next; break;
            case 23: sink = new Node().next.next; break;
            case 24: throw new NullPointerException();
            case 25: System.arraycopy(null, 0, null, 0, 0); break;
            default: throw new NullPointerException("own text");
        }
    }

    public static void main(String[] args) {
        for (int which = 0; which <= 26; which++) {
            sink = null;
            try {
                fail(which, 1, null, null, null, null);
            } catch (NullPointerException e) {
                // What a library method says is up to the library.
                System.out.println(which + ": " + (which == 25 ? "thrown" : e.getMessage()));
            }
        }
    }
}
