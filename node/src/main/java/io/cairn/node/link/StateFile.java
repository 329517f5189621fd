package io.cairn.node.link;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Formats;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32C;

/** A small file that is replaced whole: a format number, a checksum and one message. */
public record StateFile<T extends MessageLite>(Path path, Parser<T> parser) {
    private static final int FORMAT = 1;
    private static final int HEADER_BYTES = 2 * Integer.BYTES;

    /** Empty if there is no such file. */
    public Optional<T> read() throws IOException {
        if (Files.notExists(path)) {
            return Optional.empty();
        }
        ByteBuffer content = ByteBuffer.wrap(Files.readAllBytes(path));
        if (content.remaining() < HEADER_BYTES) {
            throw damaged();
        }
        Formats.require(path, content.getInt(), FORMAT);
        if (content.getInt() != checksum(content.slice())) {
            throw damaged();
        }
        return Optional.of(parser.parseFrom(content));
    }

    public void write(T message) throws IOException {
        byte[] body = message.toByteArray();
        ByteBuffer content = ByteBuffer.allocate(HEADER_BYTES + body.length)
                .putInt(FORMAT)
                .putInt(checksum(ByteBuffer.wrap(body)))
                .put(body);
        PrivateFiles.write(path, content.array());
    }

    private static int checksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }

    private CairnException damaged() {
        return new CairnException(
                ErrorCode.EIO, path + " is damaged. If the cluster's other nodes are well, delete it and start again.");
    }
}
