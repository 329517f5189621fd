package io.cairn.bench.compare;

import io.cairn.bench.driver.MountSubject;
import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;

/** A {@link SourceTree} in a directory, and the real tools at work on it. Each checks its result and gives seconds. */
final class TreeCopy {
    private static final int SIZE_COLUMN = 4;

    private final SourceTree tree;
    private final Site site;
    private final Path directory;
    private final MountSubject.Caches caches;

    /** The directory must be empty. The caches are dropped before each tool starts. */
    TreeCopy(SourceTree tree, Site site, Path directory, MountSubject.Caches caches) {
        this.tree = tree;
        this.site = site;
        this.directory = directory;
        this.caches = caches;
    }

    double untar() throws IOException, InterruptedException {
        return time("tar", "--extract", "--file", tree.archive().toString());
    }

    /** Compares every byte, mode, owner and time with the archive. */
    void verify() throws IOException, InterruptedException {
        time("tar", "--compare", "--file", tree.archive().toString());
    }

    double list() throws IOException, InterruptedException {
        double seconds = time("ls", "-lR", "src");
        long[] sizes = site.output("ls")
                .filter(line -> line.startsWith("-"))
                .mapToLong(line -> Long.parseLong(line.split(" +", -1)[SIZE_COLUMN]))
                .toArray();
        expect(tree.files(), sizes.length, "files");
        expect(tree.bytes(), Arrays.stream(sizes).sum(), "bytes");
        return seconds;
    }

    double search() throws IOException, InterruptedException {
        double seconds = time("grep", "-r", SourceTree.NEEDLE, "src");
        expect(tree.matches(), site.output("grep").count(), "matching lines");
        return seconds;
    }

    double remove() throws IOException, InterruptedException {
        double seconds = time("rm", "-r", "src");
        Files.delete(directory); // This fails if anything is left.
        return seconds;
    }

    private double time(String... command) throws IOException, InterruptedException {
        ProcessBuilder tool = new ProcessBuilder(command).directory(directory.toFile());
        tool.environment().keySet().retainAll(Set.of("PATH")); // No locale and no option of the user's.
        caches.drop();
        return site.time(command[0], tool);
    }

    private void expect(long expected, long found, String what) throws IOException {
        if (found != expected) {
            throw new IOException(directory + " has " + found + " " + what + ", but " + expected + " were written");
        }
    }
}
