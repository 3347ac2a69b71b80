package clinit.hotfix;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * This process's start with a patch. Until it is healthy it has a file, which it keeps locked. So a file that nobody has
 * locked stands for a start that died, and processes that start together do not count against each other.
 */
final class Start {
    final StagedPatch patch;

    private final File marker;

    Start(StagedPatch patch) throws IOException {
        this.patch = patch;
        marker = new File(markers(patch), UUID.randomUUID().toString());
        Lock.take(marker, false);
    }

    /** The files of the starts that have died since one was last healthy. */
    static List<File> deaths(StagedPatch patch) throws IOException {
        List<File> dead = new ArrayList<>();
        for (File marker : Io.list(markers(patch))) {
            if (!Lock.isTaken(marker)) {
                dead.add(marker);
            }
        }
        return dead;
    }

    void markHealthy() throws IOException {
        marker.delete();
        for (File earlier : deaths(patch)) {
            earlier.delete();
        }
    }

    private static File markers(StagedPatch patch) throws IOException {
        return Io.makeFolder(new File(patch.folder, "starts"));
    }
}
