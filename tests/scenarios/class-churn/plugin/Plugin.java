import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

public class Plugin implements Function<AtomicInteger, Integer> {
    static final int[] TABLE = new int[100];
    static AtomicInteger initialisations;

    static {
        for (int i = 0; i < TABLE.length; i++) TABLE[i] = i;
    }

    static class Lazy {
        static final String NAME = "lazy" + initialisations.incrementAndGet() * 0;
    }

    @Override
    public Integer apply(AtomicInteger counter) {
        initialisations = counter;
        return TABLE[99] + Lazy.NAME.length();
    }
}
