package shop;

final class Price {
    /** The bug: the division comes first, and gives zero. */
    static int discounted(int price, int percent) {
        return price * ((100 - percent) / 100);
    }
}
