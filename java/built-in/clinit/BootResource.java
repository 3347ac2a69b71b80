package clinit;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;

/** A file of the framework's jar, under the address that it has on a device. */
public final class BootResource extends URLStreamHandler {
    private final byte[] content;

    private BootResource(byte[] content) {
        this.content = content;
    }

    public static URL url(String name, byte[] content) {
        try {
            return new URL("jar", null, -1, "file:/system/framework/framework.jar!/" + name, new BootResource(content));
        } catch (MalformedURLException impossible) {
            throw new InternalError(impossible);
        }
    }

    @Override
    protected URLConnection openConnection(URL address) {
        return new URLConnection(address) {
            @Override
            public void connect() {}

            @Override
            public InputStream getInputStream() {
                return new ByteArrayInputStream(content);
            }
        };
    }
}
