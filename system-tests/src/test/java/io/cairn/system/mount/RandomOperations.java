package io.cairn.system.mount;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Draws operations on a few names, so that they meet. Some use files that were opened many steps earlier. */
final class RandomOperations {
    static final int KINDS = 16;

    private static final List<String> NAMES = List.of("f", "g", "d", "d/f", "d/g", "d/d", "e", "e/f");
    private static final int MAX_LENGTH = 20_000;

    private final Random random;

    record Refusal(String type, String reason) {}

    record Operation(String kind, String arguments, Query body) {
        Object outcomeOn(Place place) {
            try {
                return body.on(place);
            } catch (FileSystemException e) {
                return new Refusal(e.getClass().getSimpleName(), e.getReason());
            } catch (IOException e) {
                return new Refusal(e.getClass().getSimpleName(), e.getMessage());
            }
        }

        @Override
        public String toString() {
            return kind + " " + arguments;
        }
    }

    interface Query {
        Object on(Place place) throws IOException;
    }

    private interface Change {
        void on(Place place) throws IOException;
    }

    /** A directory, with one file that is open for reading, and one that is open for writing too. */
    static final class Place implements Closeable {
        private final Path root;
        private final Map<Boolean, FileChannel> open = new HashMap<>();

        Place(Path root) {
            this.root = root;
        }

        Map<String, Object> describeTree() throws IOException {
            Map<String, Object> tree = new TreeMap<>();
            try (Stream<Path> paths = Files.walk(root)) {
                for (Path path : paths.skip(1).toList()) {
                    boolean isFile = Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS);
                    tree.put(root.relativize(path).toString(), List.of(status(path), isFile ? content(path) : ""));
                }
            }
            return tree;
        }

        @Override
        public void close() throws IOException {
            for (FileChannel file : open.values()) {
                file.close();
            }
        }

        private Path at(String name) {
            return root.resolve(name);
        }

        private void reopen(String name, boolean writable) throws IOException {
            if (!Files.isRegularFile(at(name))) {
                throw new NoSuchFileException(name);
            }
            FileChannel earlier = open.put(writable, FileChannel.open(at(name), READ, writable ? WRITE : READ));
            if (earlier != null) {
                earlier.close();
            }
        }

        private FileChannel opened(boolean writable) throws IOException {
            if (!open.containsKey(writable)) {
                throw new IOException("nothing is open");
            }
            return open.get(writable);
        }
    }

    RandomOperations(Random random) {
        this.random = random;
    }

    Operation next() {
        String name = NAMES.get(random.nextInt(NAMES.size()));
        String other = NAMES.get(random.nextInt(NAMES.size()));
        int position = random.nextInt(MAX_LENGTH);
        byte[] bytes = new byte[1 + random.nextInt(MAX_LENGTH)];
        random.nextBytes(bytes);
        boolean flag = random.nextBoolean();
        int mode = 0700 | random.nextInt(0100);
        String all = "%s %s %d+%d %b".formatted(name, other, position, bytes.length, flag);
        return switch (random.nextInt(24)) {
            case 0, 1 -> change("replace", all, place -> Files.write(place.at(name), bytes));
            case 2 -> change("append", all, place -> Files.write(place.at(name), bytes, APPEND));
            case 3 -> change("open", all, place -> place.reopen(name, flag));
            case 4, 5 -> change("write", all, place -> Cases.write(place.opened(true), position, bytes));
            case 6 -> change("truncate", all, place -> place.opened(true).truncate(position));
            case 7, 8 -> change("mkdir", all, place -> Files.createDirectory(place.at(flag ? "d" : name)));
            case 9, 10 -> change("delete", all, place -> Files.delete(place.at(name)));
            case 11 ->
                change(
                        "rename",
                        all,
                        place -> Files.move(place.at(name), place.at(other), StandardCopyOption.ATOMIC_MOVE));
            case 12 -> change("link", all, place -> Files.createLink(place.at(name), place.at(other)));
            case 13 -> change("symlink", all, place -> Files.createSymbolicLink(place.at(name), Path.of("g")));
            case 14 -> change("chmod", all, place -> Files.setAttribute(place.at(name), "unix:mode", mode));
            case 15, 16 -> new Operation("stat", all, place -> status(place.at(name)));
            case 17 -> new Operation("list", all, place -> Cases.names(place.at(flag ? "" : name)));
            case 18, 19 -> new Operation("cat", all, place -> content(place.at(name)));
            case 20 -> new Operation("size", all, place -> place.opened(flag).size());
            default ->
                new Operation("read", all, place -> digest(Cases.read(place.opened(flag), position, bytes.length)));
        };
    }

    private static Operation change(String kind, String arguments, Change change) {
        return new Operation(kind, arguments, place -> {
            change.on(place);
            return "done";
        });
    }

    /** A directory's size and link count differ between file systems. */
    private static Map<String, Object> status(Path path) throws IOException {
        boolean isDirectory = Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS);
        return Files.readAttributes(
                path, isDirectory ? "unix:mode" : "unix:mode,nlink,size", LinkOption.NOFOLLOW_LINKS);
    }

    private static String content(Path path) throws IOException {
        return digest(Files.readAllBytes(path));
    }

    private static String digest(byte[] bytes) {
        return bytes.length + " bytes with the hash " + Arrays.hashCode(bytes);
    }
}
