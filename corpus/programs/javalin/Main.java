package app;

import io.javalin.Javalin;

public class Main {
    public static void main(String[] args) {
        Javalin.create().get("/", request -> request.result("hello")).start("127.0.0.1", 0).stop();
    }
}
