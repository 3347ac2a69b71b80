package app;

import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;

public class Main {
    public static void main(String[] args) {
        Vertx vertx = Vertx.vertx();
        try {
            Router router = Router.router(vertx);
            router.get("/").handler(request -> request.json(new JsonObject().put("hello", "world")));
            var listening = vertx.createHttpServer().requestHandler(router).listen(0, "127.0.0.1");
            System.out.println(listening.toCompletionStage().toCompletableFuture().join().actualPort() > 0);
        } finally {
            vertx.close();
        }
    }
}
