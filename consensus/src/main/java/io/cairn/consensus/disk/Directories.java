package io.cairn.consensus.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;

/** Steps that the classes of this package share. */
final class Directories {
    private Directories() {}

    /** Makes a file's bytes, or a directory's names, durable. */
    static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }

    static void recreate(Path directory) throws IOException {
        FileUtils.deleteFully(directory);
        Files.createDirectory(directory);
    }

    /** Replaces the target with a copy of a closed database. Table files never change, so they are only linked. */
    static void cloneDatabase(Path source, Path target) throws IOException {
        recreate(target);
        for (Path file : list(source)) {
            Path copy = target.resolve(file.getFileName());
            if (file.toString().endsWith(".sst")) {
                Files.createLink(copy, file);
            } else if (!file.toString().endsWith(".md5")) { // Ratis leaves one beside each file that it receives.
                Files.copy(file, copy);
            }
        }
    }
}
