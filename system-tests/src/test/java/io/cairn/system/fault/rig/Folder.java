package io.cairn.system.fault.rig;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** A node's directory or one of its disks, to be tampered with. */
public record Folder(Volume volume, Path path) {
    /** The node must be stopped. */
    public void wipe() {
        Kernel.run("find", path, "-mindepth", 1, "-delete");
    }

    /** Keeps a copy under a name. The node must be stopped. */
    public void saveAs(String name) {
        Kernel.run("cp", "-a", path, copy(name));
    }

    /** Goes back to a saved copy. The node must be stopped. */
    public void restore(String name) {
        wipe();
        Kernel.run("cp", "-aT", copy(name), path);
    }

    /** The files of a disk that hold the contents of objects. */
    public List<Path> dataFiles() throws IOException {
        List<Path> files = new ArrayList<>();
        Files.walkFileTree(path.resolve("data"), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                files.add(file);
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path removedMeanwhile, IOException e) {
                return FileVisitResult.CONTINUE;
            }
        });
        return files.stream().sorted().toList();
    }

    /** Flips one bit in about the given share of a disk's data files, and tells in how many. */
    public int flipBits(double share, RandomGenerator random) throws IOException {
        int flipped = 0;
        for (Path file : dataFiles()) {
            if (random.nextDouble() < share && flipBit(file, random)) {
                flipped++;
            }
        }
        return flipped;
    }

    private static boolean flipBit(Path path, RandomGenerator random) throws IOException {
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            long position = random.nextLong(Math.max(1, file.size()));
            ByteBuffer one = ByteBuffer.allocate(1);
            if (file.read(one, position) != 1) {
                return false;
            }
            file.write(
                    one.put(0, (byte) (one.get(0) ^ (1 << random.nextInt(8)))).flip(), position);
            return true;
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    private Path copy(String name) {
        return path.resolveSibling(path.getFileName() + "." + name);
    }
}
