package app;

import org.slf4j.LoggerFactory;

public class Main {
    public static void main(String[] args) {
        LoggerFactory.getLogger(Main.class).error("hello");
    }
}
