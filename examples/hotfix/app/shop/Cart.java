package shop;

/** It names only classes of its own dex, so Dalvik marks it as pre-verified and will not let it use a patched one. */
final class Cart {
    static String receipt() {
        return "$80 less 25% is $" + Price.discounted(80, 25);
    }
}
