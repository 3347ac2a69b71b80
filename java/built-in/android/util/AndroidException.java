package android.util;

/** The base of the framework's checked exceptions. */
public class AndroidException extends Exception {
    private static final long serialVersionUID = 1;

    public AndroidException() {}

    public AndroidException(String name) {
        super(name);
    }

    public AndroidException(String name, Throwable cause) {
        super(name, cause);
    }

    public AndroidException(Exception cause) {
        super(cause);
    }
}
