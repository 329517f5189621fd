package io.cairn.mount.fuse;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line of the kernel's table of mounts. Root changes that table by system calls, and others through fusermount3.
 *
 * @param device as in {@code 0:52}, which no other file system has while this one lasts
 */
public record MountPoint(String directory, String source, String device) {
    private static final int O_RDWR_CLOEXEC = 2 | 02000000;
    private static final int MS_RDONLY = 1;
    private static final int MS_NOSUID = 2;
    private static final int MS_NODEV = 4;
    private static final int MNT_FORCE = 1;
    private static final int MNT_DETACH = 2;
    private static final int MAX_VALUE_BYTES = 256;
    private static final Executor WALKERS = Threads.pool("cairn-walker", 4);
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    /** Mounts a file system of the type {@code fuse.SUBTYPE}. Calls on it wait until the device is served. */
    public static Device mount(Path directory, String subtype, String source, long root, boolean readOnly)
            throws IOException {
        String options = "default_permissions,max_read=" + Handshake.MAX_TRANSFER;
        if (!isRoot()) {
            options += ",nosuid,nodev,subtype=%s,fsname=%s,%s".formatted(subtype, source, readOnly ? "ro" : "rw");
            return new Device(
                    Fusermount.run("-o", options, "--", directory.toString()).orElseThrow(), root);
        }
        int descriptor = Libc.call("cannot open /dev/fuse", "open", "/dev/fuse", O_RDWR_CLOEXEC);
        try {
            options += ",allow_other,rootmode=40000,user_id=0,group_id=0,fd=" + descriptor;
            int flags = MS_NOSUID | MS_NODEV | (readOnly ? MS_RDONLY : 0);
            Libc.call("the kernel refused", "mount", source, directory.toString(), "fuse." + subtype, flags, options);
            return new Device(descriptor, root);
        } catch (IOException e) {
            Libc.close(descriptor);
            throw e;
        }
    }

    /** The mounts of one subtype, the latest first. */
    public static List<MountPoint> all(String subtype) throws IOException {
        List<MountPoint> found = new ArrayList<>();
        String table = new String(Files.readAllBytes(Path.of("/proc/self/mountinfo")), UTF_8);
        for (String line : table.split("\n", -1)) {
            List<String> fields = List.of(line.split(" ", -1));
            int type = fields.indexOf("-") + 1;
            if (fields.get(type).equals("fuse." + subtype)) {
                found.add(new MountPoint(unescape(fields.get(4)), unescape(fields.get(type + 1)), fields.get(2)));
            }
        }
        return found.reversed();
    }

    /** Fails if the mount is in use. */
    public void unmount() throws IOException {
        unmount(0, "-u");
    }

    /** Takes the mount out of the tree, in use or not. It lasts while it has users. */
    public void detach() throws IOException {
        unmount(MNT_DETACH, "-uz");
    }

    /** As {@link #detach}. For root, it also fails every call that waits on the mount, and all later ones. */
    public void abort() throws IOException {
        unmount(MNT_DETACH | MNT_FORCE, "-uz");
    }

    /** Lets the kernel read as far ahead as one request carries, in place of 128 KiB. Only root may. */
    public void widenReadAhead() throws IOException {
        Path setting = Path.of("/sys/class/bdi", device, "read_ahead_kb");
        if (Files.isWritable(setting)) {
            Files.writeString(setting, Integer.toString(Handshake.MAX_TRANSFER / 1024));
        }
    }

    /** Reads a short extended attribute of the mount's root. Java reaches only those of the user namespace. */
    public String attribute(String name) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(MAX_VALUE_BYTES);
            int length = Libc.call(directory, "getxattr", directory, name, value, MAX_VALUE_BYTES);
            return new String(value.asSlice(0, length).toArray(JAVA_BYTE), UTF_8);
        }
    }

    /** Has another thread resolve a path that starts at the mount's root. It gives 0 if that exists. */
    public CompletableFuture<Integer> lookUp(ByteString path) {
        ByteString whole = ByteString.copyFromUtf8(directory).concat(path);
        return CompletableFuture.supplyAsync(() -> Libc.access(whole.toByteArray()), WALKERS);
    }

    private void unmount(int flags, String option) throws IOException {
        if (isRoot()) {
            Libc.call("the kernel refused", "umount2", directory, flags);
        } else {
            Fusermount.run(option, "--", directory);
        }
    }

    private static boolean isRoot() throws SystemError {
        return Libc.call("cannot tell the user", "geteuid") == 0;
    }

    private static String unescape(String field) {
        return ESCAPE.matcher(field)
                .replaceAll(octal -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(octal.group(1), 8))));
    }
}
