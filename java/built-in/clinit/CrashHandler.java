package clinit;

/** On a device, an exception that any thread lets go ends the process. */
public final class CrashHandler implements Thread.UncaughtExceptionHandler {
    @Override
    public void uncaughtException(Thread thread, Throwable failure) {
        try {
            System.err.print("Exception in thread \"" + thread.getName() + "\" ");
            failure.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }
}
