package clinit.hotfix;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Streams and files, with only what API 14 has. Each method closes the input that it is given. */
final class Io {
    static final int BUFFER_SIZE = 64 << 10;

    private Io() {}

    static void copy(InputStream in, OutputStream out) throws IOException {
        try {
            byte[] buffer = new byte[BUFFER_SIZE];
            for (int count; (count = in.read(buffer)) >= 0; ) {
                out.write(buffer, 0, count);
            }
        } finally {
            in.close();
        }
    }

    static String readText(InputStream in) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        copy(in, bytes);
        return bytes.toString("UTF-8");
    }

    static byte[] digest(InputStream in) throws IOException, NoSuchAlgorithmException {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            byte[] buffer = new byte[BUFFER_SIZE];
            for (int count; (count = in.read(buffer)) >= 0; ) {
                digest.update(buffer, 0, count);
            }
            return digest.digest();
        } finally {
            in.close();
        }
    }

    /** Writes a file that survives a loss of power, and that nothing can change: Android 14 loads no other code. */
    static void writeReadOnly(InputStream in, File file) throws IOException {
        FileOutputStream out = createReadOnly(file);
        try {
            copy(in, out);
            out.getFD().sync();
        } finally {
            out.close();
        }
    }

    static FileOutputStream createReadOnly(File file) throws IOException {
        makeFolder(file.getParentFile());
        FileOutputStream out = new FileOutputStream(file);
        if (!file.setReadOnly()) {
            out.close();
            throw new IOException("cannot make " + file + " read-only");
        }
        return out;
    }

    static File makeFolder(File folder) throws IOException {
        if (!folder.mkdirs() && !folder.isDirectory()) {
            throw new IOException("cannot make " + folder);
        }
        return folder;
    }

    /** Empty unless it is a folder. */
    static File[] list(File folder) {
        File[] files = folder.listFiles();
        return files == null ? new File[0] : files;
    }

    static void deleteTree(File root) {
        for (File file : list(root)) {
            deleteTree(file);
        }
        root.delete();
    }

    static byte[] fromHex(String text) {
        byte[] bytes = new byte[text.length() / 2];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) Integer.parseInt(text.substring(2 * i, 2 * i + 2), 16);
        }
        return bytes;
    }
}
