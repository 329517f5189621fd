package io.cairn.mount.fuse;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * Runs the program that mounts and unmounts for ordinary users. It hands the device back over a socket that it
 * inherits, which {@link ProcessBuilder} cannot give it. Its errors come over the same socket.
 */
final class Fusermount {
    private static final String PROGRAM = "fusermount3";
    private static final String CANNOT_RUN = "cannot run " + PROGRAM;
    private static final int AF_UNIX = 1;
    private static final int SOCK_STREAM_CLOEXEC = 1 | 02000000;
    private static final int MSG_CMSG_CLOEXEC = 0x40000000;
    private static final int STANDARD_ERROR = 2;
    private static final int CHILD_SOCKET = 3;
    private static final int SPAWN_ACTIONS_BYTES = 256;

    // Of struct msghdr, in words, and of a struct cmsghdr with one descriptor, in bytes.
    private static final int MESSAGE_WORDS = 7;
    private static final int VECTORS = 2;
    private static final int VECTOR_COUNT = 3;
    private static final int CONTROL = 4;
    private static final int CONTROL_LENGTH = 5;
    private static final int CONTROL_BYTES = 24;
    private static final int CONTROL_DATA = 16;

    private Fusermount() {}

    /** Gives the descriptor that the program sent, if it sent one. */
    static OptionalInt run(String... arguments) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment sockets = arena.allocate(JAVA_INT, 2);
            Libc.call(CANNOT_RUN, "socketpair", AF_UNIX, SOCK_STREAM_CLOEXEC, 0, sockets);
            int ours = sockets.getAtIndex(JAVA_INT, 0);
            try {
                int pid = spawn(arena, sockets.getAtIndex(JAVA_INT, 1), arguments);
                ByteArrayOutputStream said = new ByteArrayOutputStream();
                OptionalInt descriptor = receive(arena, ours, said);
                MemorySegment status = arena.allocate(JAVA_INT);
                Libc.call(CANNOT_RUN, "waitpid", pid, status, 0);
                if (status.get(JAVA_INT, 0) != 0) {
                    throw new IOException(said.toString(UTF_8).strip().replace('\n', ' '));
                }
                return descriptor;
            } finally {
                Libc.close(ours);
            }
        }
    }

    /** Takes over the socket. */
    private static int spawn(Arena arena, int socket, String... arguments) throws IOException {
        MemorySegment actions = arena.allocate(SPAWN_ACTIONS_BYTES, Long.BYTES);
        Libc.call(CANNOT_RUN, "posix_spawn_file_actions_init", actions);
        try {
            Libc.call(CANNOT_RUN, "posix_spawn_file_actions_adddup2", actions, socket, STANDARD_ERROR);
            Libc.call(CANNOT_RUN, "posix_spawn_file_actions_adddup2", actions, socket, CHILD_SOCKET);
            MemorySegment pid = arena.allocate(JAVA_INT);
            MemorySegment command = strings(
                    arena,
                    Stream.concat(Stream.of(PROGRAM), Stream.of(arguments)).toList());
            MemorySegment environment = strings(arena, List.of("_FUSE_COMMFD=" + CHILD_SOCKET));
            int error = Libc.call(CANNOT_RUN, "posix_spawnp", pid, PROGRAM, actions, 0, command, environment);
            if (error != 0) {
                throw new IOException("%s: %s. Install your system's fuse3 package, or run this as root."
                        .formatted(CANNOT_RUN, Libc.describe(error)));
            }
            return pid.get(JAVA_INT, 0);
        } finally {
            Libc.close(socket);
            Libc.call(CANNOT_RUN, "posix_spawn_file_actions_destroy", actions);
        }
    }

    private static OptionalInt receive(Arena arena, int socket, ByteArrayOutputStream said) throws IOException {
        MemorySegment text = arena.allocate(1024);
        Vectors vectors = new Vectors(arena, 1);
        vectors.set(0, text);
        MemorySegment control = arena.allocate(CONTROL_BYTES, Long.BYTES);
        MemorySegment message = arena.allocate(JAVA_LONG, MESSAGE_WORDS);
        message.setAtIndex(ADDRESS, VECTORS, vectors.memory);
        message.setAtIndex(JAVA_LONG, VECTOR_COUNT, 1);
        message.setAtIndex(ADDRESS, CONTROL, control);
        OptionalInt descriptor = OptionalInt.empty();
        while (true) {
            message.setAtIndex(JAVA_LONG, CONTROL_LENGTH, CONTROL_BYTES);
            int length = Libc.call(CANNOT_RUN, "recvmsg", socket, message, MSG_CMSG_CLOEXEC);
            if (length == 0) {
                return descriptor;
            } else if (message.getAtIndex(JAVA_LONG, CONTROL_LENGTH) > 0) {
                descriptor = OptionalInt.of(control.get(JAVA_INT, CONTROL_DATA));
            } else {
                said.writeBytes(text.asSlice(0, length).toArray(JAVA_BYTE));
            }
        }
    }

    private static MemorySegment strings(Arena arena, List<String> strings) {
        MemorySegment pointers = arena.allocate(ADDRESS, strings.size() + 1L);
        for (int i = 0; i < strings.size(); i++) {
            pointers.setAtIndex(ADDRESS, i, arena.allocateFrom(strings.get(i)));
        }
        return pointers;
    }
}
