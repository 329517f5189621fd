package io.cairn.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.OptionalLong;
import java.util.Set;

/** Keeps a second process out of a node's directory. The kernel lets go of it however the process ends. */
public final class DirectoryLock implements Closeable {
    private static final String NAME = "node.lock";

    private final FileChannel channel;

    private DirectoryLock(FileChannel channel) {
        this.channel = channel;
    }

    public static DirectoryLock acquire(Path directory) throws IOException {
        Path file = directory.resolve(NAME);
        FileChannel channel = FileChannel.open(
                file,
                Set.of(CREATE, READ, WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        if (!tryLock(channel)) {
            channel.close();
            throw new CairnException(
                    ErrorCode.EBUSY,
                    "%s is in use by process %s. Stop that node first."
                            .formatted(directory, Files.readString(file).strip()));
        }
        byte[] pid = (ProcessHandle.current().pid() + "\n").getBytes(UTF_8);
        channel.write(ByteBuffer.wrap(pid));
        channel.truncate(pid.length);
        return new DirectoryLock(channel);
    }

    /** The pid of the process that took the lock last. It may have ended since. */
    public static OptionalLong lastHolder(Path directory) throws IOException {
        try {
            return OptionalLong.of(
                    Long.parseLong(Files.readString(directory.resolve(NAME)).strip()));
        } catch (NoSuchFileException | NumberFormatException neverHeld) {
            return OptionalLong.empty();
        }
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
