import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.math.BigInteger;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.ToolProvider;

/**
 * Runs build tools for the tests. A request is a line of words parted by NUL. The reply is a NUL, after the tool's
 * messages if it failed. It is written in Java 8, the oldest that the tests run on.
 */
final class Tools {
    private static ClassLoader r8;

    private Tools() {}

    public static void main(String[] unused) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        PrintStream replies = System.out;
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        System.setOut(new PrintStream(messages, true, "UTF-8"));
        System.setErr(System.out);
        for (String request; (request = requests.readLine()) != null; messages.reset()) {
            String[] words = request.split("\0", -1);
            try {
                serve(words[0], Arrays.copyOfRange(words, 1, words.length));
            } catch (Exception e) {
                e.printStackTrace();
                messages.writeTo(replies);
            }
            replies.write(0);
            replies.flush();
        }
    }

    private static void serve(String tool, String[] args) throws Exception {
        switch (tool) {
            case "d8":
                r8Tool(Paths.get(args[0]), "D8", Arrays.copyOfRange(args, 1, args.length));
                break;
            case "r8":
                r8Tool(Paths.get(args[0]), "R8", Arrays.copyOfRange(args, 1, args.length));
                break;
            case "zip":
                zip(Paths.get(args[0]), Paths.get(args[1]));
                break;
            case "fetch":
                fetch(args[0], args[1], Paths.get(args[2]));
                break;
            case "javac":
                int status = ToolProvider.getSystemJavaCompiler().run(null, System.out, System.err, args);
                if (status != 0) throw new IOException("javac exited with " + status);
                break;
            default:
                throw new IllegalArgumentException(tool);
        }
    }

    private static void r8Tool(Path jar, String name, String[] args) throws Exception {
        if (r8 == null) r8 = new URLClassLoader(new URL[] {jar.toUri().toURL()});
        r8.loadClass("com.android.tools.r8." + name).getMethod("main", String[].class).invoke(null, (Object) args);
    }

    private static void zip(Path archive, Path folder) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive));
                Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().collect(Collectors.toList())) {
                ZipEntry entry = new ZipEntry(folder.relativize(file).toString().replace(File.separatorChar, '/'));
                entry.setTime(0);
                zip.putNextEntry(entry);
                Files.copy(file, zip);
            }
        }
    }

    private static void fetch(String artifact, String sha256, Path target) throws Exception {
        byte[] bytes = download(artifact);
        String found = String.format("%064x", new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(bytes)));
        if (!found.equals(sha256)) throw new IOException(artifact + " has the checksum " + found + ", not " + sha256);
        Path draft = Files.write(Files.createTempFile(target.getParent(), null, null), bytes);
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Goes through Maven where it is installed, since it knows the user's mirrors. */
    private static byte[] download(String artifact) throws Exception {
        String[] id = artifact.split(":");
        String path = String.join("/", id[0].replace('.', '/'), id[1], id[2], id[1] + "-" + id[2] + ".jar");
        Path local = Paths.get(System.getProperty("user.home"), ".m2/repository", path);
        if (!Files.exists(local)) {
            try {
                Process maven = new ProcessBuilder("mvn", "-q", "dependency:get", "-Dtransitive=false", "-Dartifact=" + artifact)
                        .redirectErrorStream(true)
                        .start();
                System.out.write(readAll(maven.getInputStream()));
                maven.waitFor();
            } catch (IOException noMaven) {
                System.out.println(noMaven.getMessage());
            }
        }
        if (Files.exists(local)) return Files.readAllBytes(local);
        try (InputStream in = URI.create("https://repo.maven.apache.org/maven2/" + path).toURL().openStream()) {
            return readAll(in);
        }
    }

    private static byte[] readAll(InputStream in) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] piece = new byte[8192];
        for (int length; (length = in.read(piece)) >= 0; ) all.write(piece, 0, length);
        return all.toByteArray();
    }
}
