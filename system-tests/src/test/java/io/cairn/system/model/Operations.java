package io.cairn.system.model;

import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/**
 * Draws random operations. In paths and link targets, {@code ..} only ever follows a name, and a target ends in one, so
 * nothing can lead out of the test directory.
 */
final class Operations {
    private static final List<String> NAMES = List.of("a", "b", "c", "d", "e", "f");
    private static final int[] FILE_MODES = {0644, 0666, 0664, 0600, 0444};
    private static final int[] DIRECTORY_MODES = {0755, 0777, 0777, 0775, 0700, 01775};
    private static final int[] MODES = {0777, 0777, 0775, 0755, 0700, 0711, 0555, 0644, 0, 01775, 02775, 04777, 06777};
    private static final int MAX_DEPTH = 3;

    /** @param byFirstUser machines differ in whether others may do this */
    record Operation(String kind, String arguments, boolean byFirstUser, Query body) {}

    interface Query {
        Object on(Subject subject) throws IOException;
    }

    private interface Change {
        void on(Subject subject) throws IOException;
    }

    private final Random random;
    private final Path model;
    private final List<Identity> users;

    Operations(Random random, Path model, List<Identity> users) {
        this.random = random;
        this.model = model;
        this.users = users;
    }

    Operation next() {
        String path = path();
        return random.nextInt(5) < 2 ? onData(path) : onNames(path);
    }

    private Operation onData(String path) {
        long position = position();
        boolean flag = random.nextBoolean();
        byte[] bytes = new byte[length()];
        random.nextBytes(bytes);
        int span = bytes.length + 3 * 4096;
        int mode = pick(FILE_MODES);
        String range = "%s %d+%d %b".formatted(path, position, bytes.length, flag);
        return switch (random.nextInt(8)) {
            case 0 -> change("create", range, fs -> fs.create(path, mode, bytes, flag));
            case 1, 2 -> change("write", range, fs -> fs.write(path, flag, position, bytes));
            case 3 -> change("truncate", range, fs -> fs.truncate(path, position));
            case 4, 5 -> query("read", range, fs -> ByteBuffer.wrap(fs.read(path, position, span)));
            default -> query("stream", range, fs -> ByteBuffer.wrap(fs.stream(path, position, span)));
        };
    }

    private Operation onNames(String path) {
        String other = path();
        String dotted = random.nextInt(20) == 0 ? path + (random.nextBoolean() ? "/." : "/..") : path;
        String target = random.nextInt(3) == 0 ? name() + (random.nextBoolean() ? "/" : "/../") + name() : name();
        boolean flag = random.nextBoolean();
        int mode = pick(MODES);
        int directoryMode = pick(DIRECTORY_MODES);
        int uid = users.get(random.nextInt(users.size())).getUid();
        int gid = users.get(random.nextInt(users.size())).getGid();
        long time = random.nextLong(2_000_000_000_000_000_000L);
        return switch (random.nextInt(19)) {
            case 0, 1 -> query("stat", dotted + " " + flag, fs -> fs.stat(dotted, flag));
            case 2 -> query("list", dotted, fs -> fs.list(dotted));
            case 3 -> query("readlink", path, fs -> fs.readLink(path));
            case 4, 5 -> change("mkdir", dotted, fs -> fs.makeDirectory(dotted, directoryMode));
            case 6 -> change("symlink", path + " " + target, fs -> fs.symlink(path, target));
            case 7 -> new Operation("link", path + " " + other, true, done(fs -> fs.link(path, other)));
            case 8, 9, 10 -> change("rename", dotted + " " + other + " " + flag, fs -> fs.rename(dotted, other, flag));
            case 11, 12, 13, 14, 15 -> change("delete", dotted, fs -> fs.delete(dotted));
            case 16 -> change("chmod", "%s %o".formatted(path, mode), fs -> fs.chmod(path, mode));
            case 17 -> change("chown", path + " " + uid + ":" + gid, fs -> fs.chown(path, uid, gid));
            default ->
                query("utimes", path, fs -> {
                    fs.setTimes(path, time);
                    return fs.modifiedNanos(path);
                });
        };
    }

    /** Mostly a name in a directory that exists. */
    private String path() {
        String directory = "";
        for (int depth = 0; depth < MAX_DEPTH && random.nextInt(4) > 0; depth++) {
            String next = directory + name() + "/";
            if (Files.isDirectory(model.resolve(next)) || random.nextInt(20) == 0) {
                directory = random.nextInt(30) == 0 ? next + "../" : next;
            }
        }
        return directory + (random.nextInt(300) == 0 ? "n".repeat(255 + random.nextInt(2)) : name());
    }

    /** Near the start, near a block's border, or near an object's. */
    private long position() {
        return switch (random.nextInt(10)) {
            case 0 -> (long) Defaults.OBJECT_SIZE * random.nextInt(1, 3) - 6000 + random.nextInt(9000);
            case 1 -> random.nextInt(2 << 20);
            case 2, 3 -> 4096L * random.nextInt(4);
            case 4, 5, 6 -> 0;
            default -> random.nextInt(20_000);
        };
    }

    private int length() {
        return random.nextInt(100) == 0 ? random.nextInt(3 << 20) : random.nextInt(1 << random.nextInt(17));
    }

    private String name() {
        return NAMES.get(random.nextInt(NAMES.size()));
    }

    private int pick(int[] choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static Operation query(String kind, String arguments, Query body) {
        return new Operation(kind, arguments, false, body);
    }

    private static Operation change(String kind, String arguments, Change body) {
        return query(kind, arguments, done(body));
    }

    private static Query done(Change body) {
        return subject -> {
            body.on(subject);
            return "done";
        };
    }
}
