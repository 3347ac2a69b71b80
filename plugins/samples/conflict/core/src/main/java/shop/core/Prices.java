package shop.core;

import com.google.common.base.Strings;

public final class Prices {
    private Prices() {}

    /** Guava has had {@code lenientFormat} since 25.1. */
    public static String describe(int dollars) {
        return Strings.lenientFormat("$%s", dollars);
    }
}
