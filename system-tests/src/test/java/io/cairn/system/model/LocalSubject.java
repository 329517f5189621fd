package io.cairn.system.model;

import static io.cairn.system.model.Libc.call;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A local directory: the model. It acts as whoever the calling thread is. */
record LocalSubject(Path root) implements Subject {
    private static final int AT_FDCWD = -100;
    private static final int AT_SYMLINK_NOFOLLOW = 0x100;
    private static final int STATX_BASIC_STATS = 0x7ff;
    private static final int O_RDONLY = 0;
    private static final int O_WRONLY = 1;
    private static final int O_RDWR = 2;
    private static final int O_CREAT = 0100;
    private static final int O_EXCL = 0200;
    private static final int RENAME_NOREPLACE = 1;
    private static final long BILLION = 1_000_000_000;

    @Override
    public Status stat(String path, boolean follow) throws IOException {
        MemorySegment statx = statx(path, follow);
        int mode = Short.toUnsignedInt(statx.get(JAVA_SHORT, 28));
        char type = switch (mode >> 12) {
            case 4 -> 'd';
            case 10 -> 'l';
            default -> '-';
        };
        return new Status(
                type,
                mode & 07777,
                statx.get(JAVA_INT, 20),
                statx.get(JAVA_INT, 24),
                statx.get(JAVA_LONG, 40),
                statx.get(JAVA_INT, 16));
    }

    @Override
    public long modifiedNanos(String path) throws IOException {
        MemorySegment statx = statx(path, true);
        return statx.get(JAVA_LONG, 112) * BILLION + statx.get(JAVA_INT, 120);
    }

    @Override
    public List<String> list(String path) throws IOException {
        if (stat(path, true).type() != 'd') {
            throw new Refusal("ENOTDIR");
        }
        call("close", call("open", at(path), O_RDONLY, 0));
        try (Stream<Path> entries = Files.list(Path.of(at(path)))) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public String readLink(String path) throws IOException {
        MemorySegment target = Arena.ofAuto().allocate(256);
        int length = call("readlink", at(path), target, target.byteSize());
        return new String(target.asSlice(0, length).toArray(JAVA_BYTE), UTF_8);
    }

    @Override
    public byte[] read(String path, long position, int length) throws IOException {
        int file = call("open", at(path), O_RDONLY, 0);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(length);
            return bytes.asSlice(0, call("pread", file, bytes, (long) length, position))
                    .toArray(JAVA_BYTE);
        } finally {
            call("close", file);
        }
    }

    @Override
    public void create(String path, int mode, byte[] content, boolean replace) throws IOException {
        String first = replace ? path.substring(0, path.lastIndexOf('/') + 1) + "incoming" : path;
        writeAndClose(call("open", at(first), O_WRONLY | O_CREAT | O_EXCL, mode), 0, content);
        if (replace) {
            try {
                rename(first, path, true);
            } catch (Refusal e) {
                delete(first);
                throw e;
            }
        }
    }

    @Override
    public void write(String path, boolean create, long position, byte[] bytes) throws IOException {
        int file;
        try {
            // Without O_CREAT first, which some machines refuse for other users' files in sticky directories.
            file = call("open", at(path), create ? O_RDWR : O_WRONLY, 0);
        } catch (Refusal e) {
            if (!create || !e.getMessage().equals("ENOENT")) {
                throw e;
            }
            file = call("open", at(path), O_RDWR | O_CREAT, 0644);
        }
        writeAndClose(file, position, bytes);
    }

    @Override
    public void truncate(String path, long size) throws IOException {
        call("truncate", at(path), size);
    }

    @Override
    public void makeDirectory(String path, int mode) throws IOException {
        call("mkdir", at(path), mode);
    }

    @Override
    public void symlink(String path, String target) throws IOException {
        call("symlink", target, at(path));
    }

    @Override
    public void link(String path, String existing) throws IOException {
        call("link", at(existing), at(path));
    }

    @Override
    public void rename(String from, String to, boolean replace) throws IOException {
        call("renameat2", AT_FDCWD, at(from), AT_FDCWD, at(to), replace ? 0 : RENAME_NOREPLACE);
    }

    @Override
    public void delete(String path) throws IOException {
        call("remove", at(path));
    }

    @Override
    public void chmod(String path, int mode) throws IOException {
        call("chmod", at(path), mode);
    }

    @Override
    public void chown(String path, int uid, int gid) throws IOException {
        call("chown", at(path), uid, gid);
    }

    @Override
    public void setTimes(String path, long nanos) throws IOException {
        long seconds = nanos / BILLION;
        MemorySegment times =
                Arena.ofAuto().allocateFrom(JAVA_LONG, seconds, nanos % BILLION, seconds, nanos % BILLION);
        call("utimensat", AT_FDCWD, at(path), times, 0);
    }

    private MemorySegment statx(String path, boolean follow) throws Refusal {
        MemorySegment statx = Arena.ofAuto().allocate(256, 8);
        call("statx", AT_FDCWD, at(path), follow ? 0 : AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, statx);
        return statx;
    }

    private static void writeAndClose(int file, long position, byte[] bytes) throws Refusal {
        try (Arena arena = Arena.ofConfined()) {
            call("pwrite", file, arena.allocateFrom(JAVA_BYTE, bytes), (long) bytes.length, position);
        } finally {
            call("close", file);
        }
    }

    private String at(String path) {
        return root + "/" + path;
    }
}
