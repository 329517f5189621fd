package io.cairn.bench.compare;

import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * An archive of text files that is the same in every run. Its shape follows the JDK's sources: sixteen files to a
 * directory on average, and log-normal sizes around a median of 5 KiB.
 *
 * @param bytes the sum of the files' sizes
 * @param matches the lines that hold {@link #NEEDLE}
 */
record SourceTree(Path archive, int files, long bytes, long matches) {
    static final String NEEDLE = "needle";

    private static final int FILES_PER_DIRECTORY = 16;
    private static final int MEDIAN_BYTES = 5 << 10;
    private static final double SIGMA = 1.3;
    private static final int MOST_BYTES = 1 << 20;
    private static final int FILES_PER_MATCH = 10;
    private static final int WORDS_PER_LINE = 6;

    /** Makes the archive in the site's directory. */
    static SourceTree generate(Site site, int files) throws IOException, InterruptedException {
        Random random = new Random(1);
        Path root = Files.createTempDirectory(site.directory(), "tree");
        List<Path> directories = new ArrayList<>(List.of(Files.createDirectory(root.resolve("src"))));
        long bytes = 0;
        long matches = 0;
        for (int file = 0; file < files; file++) {
            if (random.nextInt(FILES_PER_DIRECTORY) == 0) {
                Path parent = directories.get(random.nextInt(directories.size()));
                directories.add(Files.createDirectory(parent.resolve("package" + directories.size())));
            }
            StringBuilder text = text(random);
            if (file % FILES_PER_MATCH == 0) {
                text.append(NEEDLE).append('\n');
                matches++;
            }
            Files.writeString(directories.getLast().resolve("Source" + file + ".java"), text);
            bytes += text.length();
        }
        Path archive = Path.of(root + ".tar");
        site.run(
                "tar",
                new ProcessBuilder(
                                "tar", "--create", "--sort=name", "--remove-files", "--file", archive.toString(), "src")
                        .directory(root.toFile()));
        site.sync();
        return new SourceTree(archive, files, bytes, matches);
    }

    /** Its words have at most five characters, so none is the needle. */
    private static StringBuilder text(Random random) {
        int size = (int) Math.min(MOST_BYTES, MEDIAN_BYTES * Math.exp(SIGMA * random.nextGaussian()));
        StringBuilder text = new StringBuilder();
        do {
            for (int word = 0; word < WORDS_PER_LINE; word++) {
                text.append(' ').append(Integer.toString(random.nextInt(1 << 25), Character.MAX_RADIX));
            }
            text.append('\n');
        } while (text.length() < size);
        return text;
    }
}
