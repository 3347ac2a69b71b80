package clinit.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** One run of {@code clinit check}. */
public final class CheckCommand {
    private final List<String> words = new ArrayList<>();

    public CheckCommand(File executable) {
        words.add(executable.getAbsolutePath());
        words.add("check");
    }

    /** The executable on a {@code PATH}, or null. */
    public static File findExecutable(String path) {
        String name = File.separatorChar == '\\' ? "clinit.exe" : "clinit";
        for (String folder : (path == null ? "" : path).split(File.pathSeparator)) {
            File file = new File(folder, name);
            if (!folder.isEmpty() && file.isFile() && file.canExecute()) return file;
        }
        return null;
    }

    /** Whether there is a class file anywhere in the folder. */
    public static boolean hasClasses(File folder) {
        if (!folder.isDirectory()) return false;
        try (Stream<Path> files = Files.walk(folder.toPath())) {
            return files.map(Path::toString).anyMatch(name -> name.endsWith(".class") && !name.endsWith("-info.class"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Adds an option, unless the value is null. */
    public CheckCommand option(String name, Object value) {
        if (value != null) words.add(name + "=" + value);
        return this;
    }

    /** Adds an option once for each value. */
    public CheckCommand options(String name, Collection<?> values) {
        values.forEach(value -> option(name, value));
        return this;
    }

    public CheckCommand arguments(Collection<?> arguments) {
        arguments.forEach(argument -> words.add(argument.toString()));
        return this;
    }

    /**
     * Runs the check in a folder, and writes what it prints to {@code report}.
     *
     * @return whether the check has passed
     * @throws IOException if there could be no check, with clinit's reason
     */
    public boolean run(File folder, File report) throws IOException, InterruptedException {
        return passes(new ProcessBuilder(words).directory(folder).redirectErrorStream(true), report);
    }

    /** Runs the same check for a report in SARIF. What else it prints, {@link #run} has already shown. */
    public void writeSarif(File folder, File sarif) throws IOException, InterruptedException {
        List<String> withFormat = new ArrayList<>(words);
        withFormat.add("--format=sarif");
        File discard = new File(File.separatorChar == '\\' ? "NUL" : "/dev/null");
        passes(new ProcessBuilder(withFormat).directory(folder).redirectError(discard), sarif);
    }

    public static List<String> linesOf(File report) throws IOException {
        return Files.readAllLines(report.toPath(), UTF_8);
    }

    private static boolean passes(ProcessBuilder builder, File output) throws IOException, InterruptedException {
        Files.createDirectories(output.toPath().getParent());
        Process process = builder.redirectOutput(output).start();
        try {
            int status = process.waitFor();
            if (status == 0 || status == 1) return status == 0;
            throw new IOException("clinit exited with " + status + ":\n" + String.join("\n", linesOf(output)));
        } finally {
            process.destroy();
        }
    }
}
