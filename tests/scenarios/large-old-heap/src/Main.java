// A heap that is too large to mark in one pause loses nothing that is moved about meanwhile, and frees what has died.
import java.util.Random;

public class Main {
    static final int CHAINS = 5_000, LINKS = 1_000;

    static final class Link {
        Link next;
        int value;
    }

    static Link chain(int value) {
        Link first = null;
        for (int i = 0; i < LINKS; i++) {
            Link link = new Link();
            link.next = first;
            link.value = value;
            first = link;
        }
        return first;
    }

    public static void main(String[] args) {
        Link[] chains = new Link[CHAINS];
        for (int i = 0; i < CHAINS; i++) chains[i] = chain(i);
        byte[][] ballast = new byte[16][];

        Random random = new Random(1);
        for (int round = 0; round < 8_000; round++) {
            // For a while, only this frame has the tail of a chain.
            Link head = chains[random.nextInt(CHAINS)], tail = head.next;
            head.next = null;
            ballast[round % ballast.length] = new byte[400_000];
            head.next = tail;
            Link other = chains[random.nextInt(CHAINS)];
            head.next = other.next;
            other.next = tail;
        }

        long sum = 0;
        for (Link first : chains) {
            for (Link link = first; link != null; link = link.next) sum += link.value;
        }
        System.out.println(sum);
    }
}
