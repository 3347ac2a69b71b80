public class Plugins {
    public static class Caller {
        public Caller() {
            Main.Service.take(null);
        }
    }

    public static class Reader {
        final Object read = Main.Service.shared;
    }

    public static class Overrider extends Main.Service {
        @Override
        public void handle(Token token) {}
    }
}
