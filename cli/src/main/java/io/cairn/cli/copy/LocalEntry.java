package io.cairn.cli.copy;

import static java.util.Objects.requireNonNull;

import io.cairn.cli.console.Errors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A local path and its attributes. The mode is all of {@code st_mode}. */
record LocalEntry(Path path, int mode, int uid, long size, Instant modified) {
    private static final int TYPE = 0170000;

    static LocalEntry of(Path path, LinkOption... links) throws IOException {
        try {
            Map<String, Object> stat = Files.readAttributes(path, "unix:mode,uid,size,lastModifiedTime", links);
            return new LocalEntry(
                    path,
                    (int) requireNonNull(stat.get("mode")),
                    (int) requireNonNull(stat.get("uid")),
                    (long) requireNonNull(stat.get("size")),
                    ((FileTime) requireNonNull(stat.get("lastModifiedTime"))).toInstant());
        } catch (IOException e) {
            throw Errors.cannot("read", path, e);
        }
    }

    /** The size of all files in these trees. */
    static long totalBytes(List<Path> tops) throws IOException {
        long total = 0;
        for (Path top : tops) {
            try (Stream<Path> files =
                    Files.find(top.toRealPath(), Integer.MAX_VALUE, (_, stat) -> stat.isRegularFile())) {
                total += files.mapToLong(file -> file.toFile().length()).sum();
            } catch (UncheckedIOException e) {
                throw requireNonNull(e.getCause());
            }
        }
        return total;
    }

    boolean isFile() {
        return (mode & TYPE) == 0100000;
    }

    boolean isDirectory() {
        return (mode & TYPE) == 0040000;
    }

    boolean isSymbolicLink() {
        return (mode & TYPE) == 0120000;
    }
}
