package io.cairn.node.log;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32C;

/**
 * The files of one log, {@code NAME.0} being the newest. Each is a format number (4 bytes) and then records: a length
 * (4), a checksum of the rest (4), a key to search by (8) and a body. One thread at a time may use this.
 */
final class LogFiles {
    private static final int FORMAT = 1;
    private static final int PREFIX_BYTES = 2 * Integer.BYTES;
    private static final long UNKNOWN = -1;

    record Entry(long key, ByteString body) {}

    interface Visitor {
        /** The body is valid until this returns. */
        void visit(long key, ByteBuffer body) throws IOException;
    }

    private final Path base;
    private final RotatingLog.Shape shape;

    /** Of the newest file's last whole record. It is found anew after a start or a failure, which may tear one. */
    private long end = UNKNOWN;

    LogFiles(Path base, RotatingLog.Shape shape) {
        this.base = base;
        this.shape = shape;
    }

    void append(List<Entry> entries) throws IOException {
        long position = end == UNKNOWN ? read(file(0), (_, _) -> {}) : end;
        end = UNKNOWN;
        if (position >= shape.bytesPerFile()) {
            rotate();
            position = 0;
        }
        ByteBuffer bytes = encode(entries, position == 0);
        try (FileChannel file = FileChannel.open(
                file(0),
                Set.of(CREATE, WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
            if (file.size() < position) {
                throw new IOException(file(0) + " was deleted or cut short");
            }
            file.truncate(position).position(position);
            while (bytes.hasRemaining()) {
                file.write(bytes);
            }
            if (shape.synced()) {
                file.force(false);
            }
            end = file.position();
        }
    }

    /** Oldest first. What follows a damaged record in its file is passed over. */
    void scan(Visitor visitor) throws IOException {
        for (int number = shape.files() - 1; number >= 0; number--) {
            read(file(number), visitor);
        }
    }

    /** Gives the end of the file's last whole record. */
    private static int read(Path file, Visitor visitor) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.exists(file) ? Files.readAllBytes(file) : new byte[0]);
        // A power cut can leave a new file with zeros in it.
        int format = bytes.remaining() < Integer.BYTES ? 0 : bytes.getInt();
        if (format == 0) {
            return 0;
        }
        if (format != FORMAT) {
            throw new CairnException(
                    ErrorCode.EINVAL,
                    "%s has format %d, and this Cairn reads %d. Move it away.".formatted(file, format, FORMAT));
        }
        int position = Integer.BYTES;
        while (bytes.limit() - position >= PREFIX_BYTES) {
            int length = bytes.getInt(position);
            int start = position + PREFIX_BYTES;
            if (length < Long.BYTES
                    || length > bytes.limit() - start
                    || bytes.getInt(position + Integer.BYTES) != checksum(bytes, start, length)) {
                break;
            }
            visitor.visit(bytes.getLong(start), bytes.slice(start + Long.BYTES, length - Long.BYTES));
            position = start + length;
        }
        return position;
    }

    private static ByteBuffer encode(List<Entry> entries, boolean startsFile) {
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES
                + entries.stream()
                        .mapToInt(entry ->
                                PREFIX_BYTES + Long.BYTES + entry.body().size())
                        .sum());
        if (startsFile) {
            bytes.putInt(FORMAT);
        }
        for (Entry entry : entries) {
            int start = bytes.position() + PREFIX_BYTES;
            int length = Long.BYTES + entry.body().size();
            bytes.putInt(length).putInt(0).putLong(entry.key()).put(entry.body().asReadOnlyByteBuffer());
            bytes.putInt(start - Integer.BYTES, checksum(bytes, start, length));
        }
        return bytes.flip();
    }

    private static int checksum(ByteBuffer bytes, int start, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.slice(start, length));
        return (int) crc.getValue();
    }

    private void rotate() throws IOException {
        for (int number = shape.files() - 1; number > 0; number--) {
            if (Files.exists(file(number - 1))) {
                Files.move(file(number - 1), file(number), ATOMIC_MOVE);
            }
        }
    }

    private Path file(int number) {
        return base.resolveSibling(base.getFileName() + "." + number);
    }
}
