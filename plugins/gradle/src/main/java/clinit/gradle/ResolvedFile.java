package clinit.gradle;

import java.io.File;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.artifacts.ArtifactCollection;
import org.gradle.api.artifacts.result.ResolvedArtifactResult;
import org.gradle.api.provider.Provider;

/** A file of a class path, in a form that the configuration cache can keep. */
final class ResolvedFile implements Serializable {
    private static final long serialVersionUID = 1;

    final File file;
    /** The display name of the component that has it. */
    final String component;

    private ResolvedFile(ResolvedArtifactResult artifact) {
        file = artifact.getFile();
        component = artifact.getId().getComponentIdentifier().getDisplayName();
    }

    static Provider<List<ResolvedFile>> allOf(ArtifactCollection artifacts) {
        return artifacts.getResolvedArtifacts().map(resolved -> {
            List<ResolvedFile> files = new ArrayList<>();
            resolved.forEach(artifact -> files.add(new ResolvedFile(artifact)));
            return files;
        });
    }
}
