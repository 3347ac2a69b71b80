package clinit.build;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The file of {@code clinit check --dependencies}. An artifact's name is {@code GROUP:NAME}. */
public final class DependencyFile {
    private final String tool;
    private final List<Artifact> artifacts = new ArrayList<>();
    /** By name, each request in JSON. */
    private final Map<String, List<String>> requests = new HashMap<>();
    /** By name, the rule that has set its version. */
    private final Map<String, String> rules = new HashMap<>();

    /** The tool is {@code maven} or {@code gradle}. */
    public DependencyFile(String tool) {
        this.tool = tool;
    }

    /** Adds to the end of the class path. */
    public void addArtifact(File file, String name, String version) {
        artifacts.add(new Artifact(file, name, version));
    }

    /** The path has the coordinates from the project to the one that asks for this version. */
    public void addRequest(String name, String version, List<String> path) {
        String steps = path.stream().map(DependencyFile::quote).collect(joining(", ", "[", "]"));
        String request = "{\"version\": " + quote(version) + ", \"path\": " + steps + "}";
        requests.computeIfAbsent(name, unused -> new ArrayList<>()).add(request);
    }

    /** Says that a rule, rather than a request, has set an artifact's version. */
    public void addRule(String name, String rule) {
        rules.put(name, rule);
    }

    public void write(File target) throws IOException {
        String list = artifacts.stream().map(this::toJson).collect(joining(",\n"));
        String json = "{\"dependencies\": 1, \"tool\": " + quote(tool) + ", \"artifacts\": [\n" + list + "]}\n";
        Files.createDirectories(target.toPath().getParent());
        Files.write(target.toPath(), json.getBytes(UTF_8));
    }

    private String toJson(Artifact artifact) {
        String rule = rules.get(artifact.name);
        return "{\"file\": " + quote(artifact.file.getAbsolutePath())
                + ", \"name\": " + quote(artifact.name)
                + ", \"version\": " + quote(artifact.version)
                + (rule == null ? "" : ", \"set-by\": " + quote(rule))
                + ", \"requests\": ["
                + String.join(", ", requests.getOrDefault(artifact.name, Collections.emptyList()))
                + "]}";
    }

    /** A plugin shares its class loader with others, so this one brings no JSON library for them to conflict with. */
    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            quoted.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
        }
        return quoted.append('"').toString();
    }

    private static final class Artifact {
        final File file;
        final String name;
        final String version;

        Artifact(File file, String name, String version) {
            this.file = file;
            this.name = name;
            this.version = version;
        }
    }
}
