package app;

import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;

public class Main {
    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
        String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/";
        try (CloseableHttpClient client = HttpClients.createDefault()) {
            int status = client.execute(new HttpGet(url), reply -> reply.getCode());
            System.out.println(status);
        } finally {
            server.stop(0);
        }
    }
}
