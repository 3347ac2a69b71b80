package app;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringSerializer;

public class Main {
    public static void main(String[] args) throws Exception {
        try (ServerSocket broker = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Map<String, Object> settings = Map.of("bootstrap.servers", "127.0.0.1:" + broker.getLocalPort());
            new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer()).close(Duration.ZERO);
        }
    }
}
