package app;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.Map;

@QuarkusMain
public class Main implements QuarkusApplication {
    @Path("/")
    public static class Greeter {
        @GET
        public Map<String, String> greet() {
            return Map.of("hello", "world");
        }
    }

    @Override
    public int run(String... args) {
        return 0;
    }
}
