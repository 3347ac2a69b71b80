package app;

import com.google.inject.Guice;
import com.google.inject.Inject;

public class Main {
    static class Shelf {}

    @Inject Shelf shelf;

    public static void main(String[] args) {
        System.out.println(Guice.createInjector().getInstance(Main.class).shelf != null);
    }
}
