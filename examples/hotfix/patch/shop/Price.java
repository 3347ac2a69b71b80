package shop;

final class Price {
    static int discounted(int price, int percent) {
        return price * (100 - percent) / 100;
    }
}
