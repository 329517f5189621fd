package io.cairn.consensus.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Everything that one member keeps of one group. Its {@code member} file has a line each for the format, the member's
 * name and every founder, since Ratis records the members only once it has elected a leader.
 *
 * @param founders empty if this member joined later
 */
public record GroupDirectory(Path root, Set<String> founders) {
    private static final String FORMAT = "cairn-consensus 1";

    /** Opens the directory, creating it with these founders if it is new. */
    public static GroupDirectory open(Path root, String self, Set<String> founders) throws IOException {
        Path file = root.resolve("member");
        if (Files.notExists(file)) {
            create(
                    root,
                    file,
                    Stream.concat(Stream.of(FORMAT, self), founders.stream().sorted())
                            .toList());
        }
        List<String> lines = Files.readAllLines(file);
        if (lines.size() < 2 || !lines.getFirst().equals(FORMAT)) {
            throw new IOException("%s has the format '%s', but this Cairn reads only '%s'. Run the Cairn that wrote it."
                    .formatted(file, lines.isEmpty() ? "" : lines.getFirst(), FORMAT));
        }
        if (!lines.get(1).equals(self)) {
            throw new IOException("%s belongs to node '%s', not '%s'. Start the node under its own name."
                    .formatted(root, lines.get(1), self));
        }
        return new GroupDirectory(root, Set.copyOf(lines.subList(2, lines.size())));
    }

    private static void create(Path root, Path file, List<String> lines) throws IOException {
        var ownerOnly = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
        Files.createDirectories(root, ownerOnly);
        Files.createDirectories(root.resolve("raft"), ownerOnly);
        Files.createDirectories(root.resolve("checkpoints"), ownerOnly);
        Path draft = Files.write(root.resolve("member.new"), lines);
        Directories.sync(draft);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        Directories.sync(root);
        Directories.sync(root.resolve(".."));
        Directories.sync(root.resolve("../.."));
    }

    /** Ratis's own files: the log, the vote and the members. */
    public Path raft() {
        return root.resolve("raft");
    }

    public Path checkpoints() {
        return root.resolve("checkpoints");
    }

    /** Exists only while a backup is being taken. */
    public Path export() {
        return root.resolve("export");
    }

    /** The open database, which is rebuilt from the latest checkpoint and the log at every start. */
    public Path state() {
        return root.resolve("state");
    }
}
