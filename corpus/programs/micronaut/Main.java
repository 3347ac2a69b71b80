package app;

import io.micronaut.context.ApplicationContext;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.runtime.server.EmbeddedServer;
import java.io.InputStream;
import java.util.Map;

public class Main {
    @Controller
    public static class Greeter {
        @Get
        public Map<String, String> greet() {
            return Map.of("hello", "world");
        }
    }

    public static void main(String[] args) throws Exception {
        Map<String, Object> settings = Map.of("micronaut.server.host", "127.0.0.1", "micronaut.server.port", -1);
        var builder = ApplicationContext.builder().deduceEnvironment(false).properties(settings);
        try (EmbeddedServer server = builder.run(EmbeddedServer.class);
                InputStream reply = server.getURL().openStream()) {
            System.out.println(new String(reply.readAllBytes()));
        }
        System.exit(0);
    }
}
