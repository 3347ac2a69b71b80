package libcore.io;

import clinit.Api;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;

/** Serves one archive's entries as {@code jar:} URLs, from a file that it keeps open and whose signature it ignores. */
@Api(from = 24)
public class ClassPathURLStreamHandler extends URLStreamHandler {
    private final String fileUri;
    private final JarFile jarFile;

    public ClassPathURLStreamHandler(String jarFileName) throws IOException {
        jarFile = new JarFile(jarFileName, false);
        fileUri = new File(jarFileName).toURI().toString();
    }

    public URL getEntryUrlOrNull(String entryName) {
        if (jarFile.getEntry(entryName) == null) {
            return null;
        }
        try {
            String path = new URI(null, null, "/" + entryName, null).toASCIIString();
            return new URL("jar", null, -1, fileUri + "!" + path, this);
        } catch (URISyntaxException | MalformedURLException e) {
            throw new RuntimeException("Invalid entry name", e);
        }
    }

    public boolean isEntryStored(String entryName) {
        ZipEntry entry = jarFile.getEntry(entryName);
        return entry != null && entry.getMethod() == ZipEntry.STORED;
    }

    public void close() throws IOException {
        jarFile.close();
    }

    @Override
    protected URLConnection openConnection(URL url) throws IOException {
        return new EntryConnection(url, jarFile);
    }

    @Api(from = 24)
    private static final class EntryConnection extends JarURLConnection {
        private final JarFile shared;
        private ZipEntry entry;

        EntryConnection(URL url, JarFile shared) throws MalformedURLException {
            super(url);
            this.shared = shared;
        }

        @Override
        public void connect() throws IOException {
            entry = shared.getEntry(getEntryName());
            if (entry == null) {
                throw new FileNotFoundException("URL does not correspond to an entry in the zip file. URL=" + url);
            }
            connected = true;
        }

        /** A caller that turns caching off may close what it gets. */
        @Override
        public JarFile getJarFile() throws IOException {
            connect();
            return getUseCaches() ? shared : new JarFile(shared.getName(), false);
        }

        @Override
        public InputStream getInputStream() throws IOException {
            connect();
            return shared.getInputStream(entry);
        }

        @Override
        public long getContentLengthLong() {
            try {
                connect();
                return entry.getSize();
            } catch (IOException missing) {
                return -1;
            }
        }
    }
}
