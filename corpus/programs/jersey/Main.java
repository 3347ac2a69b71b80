package app;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.client.ClientBuilder;
import java.net.URI;
import org.glassfish.grizzly.http.server.HttpServer;
import org.glassfish.jersey.grizzly2.httpserver.GrizzlyHttpServerFactory;
import org.glassfish.jersey.server.ResourceConfig;

public class Main {
    @Path("/")
    public static class Greeter {
        @GET
        public String greet() {
            return "hello";
        }
    }

    public static void main(String[] args) {
        ResourceConfig resources = new ResourceConfig(Greeter.class);
        HttpServer server = GrizzlyHttpServerFactory.createHttpServer(URI.create("http://127.0.0.1:0/"), resources);
        try {
            String url = "http://127.0.0.1:" + server.getListener("grizzly").getPort();
            System.out.println(ClientBuilder.newClient().target(url).request().get(String.class));
        } finally {
            server.shutdownNow();
        }
    }
}
