package shop.legacy;

import com.google.common.base.Strings;

public final class Labels {
    private Labels() {}

    public static String pad(String text) {
        return Strings.padStart(text, 12, '.');
    }
}
