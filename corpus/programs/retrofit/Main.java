package app;

import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import retrofit2.Call;
import retrofit2.Retrofit;
import retrofit2.converter.gson.GsonConverterFactory;
import retrofit2.http.Body;
import retrofit2.http.POST;

public class Main {
    interface Books {
        @POST("books")
        Call<Void> add(@Body int[] pages);
    }

    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
        String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/";
        try {
            var builder = new Retrofit.Builder().baseUrl(url).addConverterFactory(GsonConverterFactory.create());
            System.out.println(builder.build().create(Books.class).add(new int[] {1}).execute().code());
        } finally {
            server.stop(0);
        }
    }
}
