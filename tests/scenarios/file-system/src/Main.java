// java.nio.file: attributes, links, copying, listing, watching, and a subclass of IOException for each failure.

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.stream.*;

public class Main {
    interface Step { Object run() throws Exception; }

    static void show(String what, Step step) {
        try {
            System.out.println(what + ": " + step.run());
        } catch (Exception e) {
            System.out.println(what + ": " + e);
        }
    }

    public static void main(String[] args) throws Exception {
        Path folder = Paths.get("work/inner"), file = folder.resolve("a");
        Files.createDirectories(folder);
        Files.write(file, Arrays.asList("one", "two"));
        Files.setLastModifiedTime(file, FileTime.fromMillis(86_400_000));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-----"));
        Path link = Files.createSymbolicLink(Paths.get("work/link"), Paths.get("inner/a"));
        Path copy = Files.copy(link, Paths.get("work/copy"), StandardCopyOption.COPY_ATTRIBUTES);
        Files.createLink(Paths.get("work/hard"), copy);
        PosixFileAttributes attributes = Files.readAttributes(copy, PosixFileAttributes.class);
        show("copy", () -> Files.readAllLines(copy) + " " + attributes.size() + " " + Files.getAttribute(copy, "unix:nlink"));
        show("kept", () -> attributes.lastModifiedTime() + " " + PosixFilePermissions.toString(attributes.permissions()));
        Path loop = Files.createSymbolicLink(Paths.get("loop"), Paths.get("loop"));
        show("loop", () -> loop.toFile().getCanonicalFile().getName());
        show("link", () -> Files.readSymbolicLink(link) + " " + Files.isRegularFile(link) + " " + Files.isRegularFile(link, NOFOLLOW_LINKS));
        show("real", () -> link.toRealPath().endsWith("work/inner/a") + " " + Files.isSameFile(link, file));
        UserPrincipalLookupService users = FileSystems.getDefault().getUserPrincipalLookupService();
        // Not every file system has user attributes.
        UserDefinedFileAttributeView user = Files.getFileAttributeView(copy, UserDefinedFileAttributeView.class);
        show("user", () -> !Files.getFileStore(copy).supportsFileAttributeView("user")
                || user.write("note", java.nio.ByteBuffer.allocate(5)) == user.size("note"));
        show("owner", () -> users.lookupPrincipalByName(attributes.owner().getName()).equals(attributes.owner()));
        show("store", () -> Files.getFileStore(file).getTotalSpace() > 0);
        try (Stream<Path> all = Files.walk(Paths.get("work"))) {
            show("walk", () -> all.sorted().collect(Collectors.toList()));
        }
        show("absent", () -> Files.size(Paths.get("work/absent")));
        show("exists", () -> Files.move(copy, file));
        show("not empty", () -> Files.deleteIfExists(folder));
        show("not a folder", () -> Files.newDirectoryStream(file));
        show("not a link", () -> Files.readSymbolicLink(file));

        try (WatchService watcher = FileSystems.getDefault().newWatchService()) {
            folder.register(watcher, StandardWatchEventKinds.ENTRY_DELETE);
            Files.delete(file);
            WatchEvent<?> event = watcher.take().pollEvents().get(0);
            show("watched", () -> event.kind() + " " + event.context());
        }
    }
}
