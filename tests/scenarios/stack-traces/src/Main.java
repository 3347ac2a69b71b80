// A trace has each frame's class, method, file and line, and leaves out the making of the exception.
public class Main {
    static class Detailed extends RuntimeException {
        Detailed(Throwable cause) { super("outer", cause); }

        @Override public Throwable fillInStackTrace() { return super.fillInStackTrace(); }
    }

    static class Holder {
        static final Throwable MADE = new Throwable();
        final Throwable made = new Throwable();
    }

    static class Resource implements AutoCloseable {
        public void close() { throw new IllegalStateException("closing"); }
    }

    public static void main(String[] args) {
        try {
            wrap();
        } catch (Detailed e) {
            e.printStackTrace(System.out);
        }
        Holder.MADE.printStackTrace(System.out);
        new Holder().made.printStackTrace(System.out);
        try {
            System.arraycopy(args, 0, args, 1, 1);
        } catch (RuntimeException e) {
            StackTraceElement top = e.getStackTrace()[0];
            System.out.println(top.getMethodName() + " is native: " + top.isNativeMethod());
        }
        System.out.println("depth is capped at " + deep(1500).getStackTrace().length);
        System.out.println(Thread.currentThread().getStackTrace()[1]);
    }

    static void wrap() {
        try (Resource resource = new Resource()) {
            throw new UnsupportedOperationException("inner");
        } catch (UnsupportedOperationException e) {
            e.getSuppressed()[0].setStackTrace(new StackTraceElement[0]);
            throw new Detailed(e);
        }
    }

    static Throwable deep(int depth) {
        return depth == 0 ? new Throwable() : deep(depth - 1);
    }
}
