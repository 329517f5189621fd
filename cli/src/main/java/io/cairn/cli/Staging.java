package io.cairn.cli;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The step of the build that lays out what Cairn runs from: its jars in {@code lib}, and their native libraries in
 * {@code native}. Left in the jars, those would be unpacked by every process, and left behind by a killed one. Its
 * arguments are the command's jar and the directory; the other jars are those on its class path.
 */
final class Staging {
    private static final Pattern NATIVE = Pattern.compile(".*\\.(so|jnilib|dylib|dll)");
    /** Linux with glibc, on x86-64 and aarch64. The names tell the two apart, so one directory holds both. */
    private static final Pattern SUPPORTED =
            Pattern.compile("lib(rocksdbjni-linux(64|-aarch64)|netty_.*_(x86|aarch)_64)\\.so");

    private Staging() {}

    public static void main(String... arguments) throws IOException {
        Path stage = Path.of(arguments[1]);
        Path lib = emptied(stage.resolve("lib"));
        Path natives = emptied(stage.resolve("native"));
        String classPath = arguments[0] + File.pathSeparator + System.getProperty("java.class.path");
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            if (entry.endsWith(".jar")) {
                Path source = Path.of(entry);
                Path jar = Files.write(lib.resolve(source.getFileName()), Files.readAllBytes(source));
                moveNativeLibraries(jar, natives);
                if (String.valueOf(jar.getFileName()).startsWith("picocli-")) {
                    JarUpgrade.apply(jar);
                }
            }
        }
    }

    private static void moveNativeLibraries(Path jar, Path natives) throws IOException {
        try (FileSystem entries = FileSystems.newFileSystem(jar)) {
            for (Path entry : tree(entries.getPath("/"))) {
                String name = String.valueOf(entry.getFileName());
                if (SUPPORTED.matcher(name).matches()) {
                    Files.copy(entry, natives.resolve(name));
                }
                if (NATIVE.matcher(name).matches()) {
                    Files.delete(entry);
                }
            }
        }
    }

    private static Path emptied(Path directory) throws IOException {
        for (Path entry : tree(Files.createDirectories(directory))) {
            Files.delete(entry);
        }
        return Files.createDirectory(directory);
    }

    /** Each directory comes after what it holds. */
    private static List<Path> tree(Path root) throws IOException {
        try (Stream<Path> tree = Files.walk(root)) {
            return tree.sorted(Comparator.reverseOrder()).toList();
        }
    }
}
