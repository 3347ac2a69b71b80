package app;

import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

public class Main {
    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
        String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/";
        try (Response reply = new OkHttpClient().newCall(new Request.Builder().url(url).build()).execute()) {
            System.out.println(reply.code());
        } finally {
            server.stop(0);
        }
    }
}
