package io.cairn.node.load;

import io.cairn.protocol.layout.StableHash;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;

/** The kernel's files, under a root that a test can replace. One that is missing reads as empty. */
record Kernel(Path root) {
    Path resolve(String absolute) {
        return root.resolve(absolute.substring(1));
    }

    List<String> lines(String absolute) {
        return linesOf(resolve(absolute));
    }

    /** A number that is the same only for the same thing on the same running machine, or 0 if that is unknown. */
    long identify(String thing) {
        List<String> boot = lines("/proc/sys/kernel/random/boot_id");
        return boot.isEmpty() ? 0 : StableHash.of(boot.getFirst().hashCode(), thing.hashCode());
    }

    static List<String> linesOf(Path file) {
        try {
            return Files.readAllLines(file, StandardCharsets.ISO_8859_1);
        } catch (IOException _) {
            return List.of();
        }
    }

    static List<String> words(String line) {
        return List.of(line.strip().split("\\s+", -1));
    }

    /** The word that follows a label at the start of some line, or else an empty one. */
    static String valueOf(String label, List<String> lines) {
        return lines.stream()
                .filter(line -> line.startsWith(label))
                .map(line -> words(line.substring(label.length())).getFirst())
                .findFirst()
                .orElse("");
    }

    /** The first word of a file, or -1 if that is no number. */
    static long numberIn(Path file) {
        return number(valueOf("", linesOf(file)));
    }

    /** Or -1. */
    static long number(String word) {
        try {
            return Long.parseLong(word);
        } catch (NumberFormatException _) {
            return -1;
        }
    }

    /** Names a directory or a namespace alike in all containers, where its path would not. */
    static String inodeOf(Path path) {
        try {
            return String.valueOf(
                    Files.readAttributes(path, BasicFileAttributes.class).fileKey());
        } catch (IOException _) {
            return path.toString();
        }
    }
}
