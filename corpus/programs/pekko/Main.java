package app;

import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;

public class Main {
    public static void main(String[] args) {
        ActorSystem system = ActorSystem.create();
        try {
            System.out.println(Source.range(1, 5).runWith(Sink.seq(), system).toCompletableFuture().join());
        } finally {
            system.terminate();
        }
    }
}
