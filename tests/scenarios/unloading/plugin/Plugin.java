import java.util.concurrent.Callable;

public class Plugin implements Callable<String> {
    static final Plugin ITSELF = new Plugin();
    static int calls;

    @Override
    public String call() throws Exception {
        Callable<String> lambda = () -> "call " + ++calls;
        return lambda.call();
    }

    @Override
    public String toString() {
        throw new IllegalStateException();
    }
}
