public class Guest implements java.util.function.Consumer<Runnable> {
    public void accept(Runnable action) { action.run(); }
}
