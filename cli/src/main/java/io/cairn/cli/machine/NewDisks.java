package io.cairn.cli.machine;

import io.cairn.cli.console.Errors;
import io.cairn.node.NodeConfig;
import io.cairn.protocol.PrivateFiles;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Checks the directories that a node is given as disks for the first time. */
final class NewDisks {
    private NewDisks() {}

    /** Creates those that are missing. With {@code reuse}, a directory may hold an earlier node's data. */
    static void prepare(NodeConfig config, List<Path> known, boolean reuse) throws IOException {
        for (Path disk : config.disks()) {
            if (!known.contains(disk)) {
                create(disk);
                requireApart(disk, config);
                requireUnused(disk, reuse);
            }
        }
    }

    private static void create(Path disk) throws IOException {
        try {
            PrivateFiles.createDirectories(disk);
        } catch (FileAlreadyExistsException e) {
            throw refusal(disk, "it is not a directory. Make a file system on a device, mount it, and give that.");
        } catch (IOException e) {
            throw Errors.cannot("create the disk", disk, e);
        }
        if (!Files.isWritable(disk)) {
            throw refusal(disk, "it is not writable. Give it to " + System.getProperty("user.name") + " with chown.");
        }
    }

    private static void requireApart(Path disk, NodeConfig config) throws IOException {
        Path real = disk.toRealPath();
        if (config.directory().toRealPath().startsWith(real)) {
            throw refusal(disk, "it holds the node's own files. Give a directory of its own.");
        }
        for (Path other : config.disks()) {
            if (!other.equals(disk) && Files.exists(other) && real.startsWith(other.toRealPath())) {
                throw refusal(disk, "it is part of the disk " + other + ". Give each disk once.");
            }
        }
    }

    private static void requireUnused(Path disk, boolean reuse) throws IOException {
        if (Files.exists(disk.resolve("superblock"))) {
            if (!reuse) {
                throw refusal(
                        disk,
                        "it holds Cairn data. Empty it; or, if the data is this cluster's, pass --reuse-disks to 'cairn"
                                + " node run'.");
            }
            return;
        }
        try (Stream<Path> entries = Files.list(disk)) {
            if (entries.anyMatch(entry -> !entry.endsWith("lost+found"))) {
                throw refusal(disk, "it is not empty. Give an empty directory, or a new one inside it.");
            }
        }
    }

    private static IOException refusal(Path disk, String reason) {
        return Errors.cannot("use the disk", disk, reason);
    }
}
