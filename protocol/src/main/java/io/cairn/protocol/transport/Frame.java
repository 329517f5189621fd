package io.cairn.protocol.transport;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.ReferenceCounted;
import java.util.List;

/**
 * The unit of a connection: a kind (1 byte), a call id (8), the lengths of the header and the payload (4 each), the
 * header, which is a protobuf message, and the payload, which is raw bytes. Whoever receives a frame owns its payload.
 */
final class Frame {
    static final int PREFIX_BYTES = 17;
    static final int MAX_HEADER_BYTES = 16 << 20;
    static final int MAX_PAYLOAD_BYTES = 32 << 20;

    /** By their number on the wire. */
    static final List<Kind> KINDS = List.of(Kind.HANDSHAKE, Kind.CALL, Kind.NOTICE, Kind.REPLY, Kind.FAILURE);

    enum Kind {
        /** A step of the handshake. Its call id is the format version, so every connection starts with that. */
        HANDSHAKE,
        CALL,
        /** A message that gets no answer. */
        NOTICE,
        REPLY,
        /** With call id 0, the reason why the connection is being closed. */
        FAILURE
    }

    final Kind kind;
    final long id;
    final ByteBuf payload;
    final int size;
    private final byte[] header;

    Frame(Kind kind, long id, byte[] header, ByteBuf payload) {
        this.kind = kind;
        this.id = id;
        this.header = header;
        this.payload = payload;
        this.size = PREFIX_BYTES + header.length + payload.capacity();
    }

    /** Writes and flushes a frame, taking over its payload: any mix of {@link ByteBuf}s and {@link FileSlice}s. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches the pipeline through the void promise.
    static void write(
            Channel channel, Kind kind, long id, MessageLite header, List<? extends ReferenceCounted> payload) {
        byte[] encoded = header.toByteArray();
        ByteBuf front = EventLoops.BUFFERS.directBuffer(PREFIX_BYTES + encoded.length);
        front.writeByte(KINDS.indexOf(kind))
                .writeLong(id)
                .writeInt(encoded.length)
                .writeInt(length(payload));
        channel.write(front.writeBytes(encoded), channel.voidPromise());
        for (ReferenceCounted part : payload) {
            channel.write(part, channel.voidPromise());
        }
        channel.flush();
    }

    static int length(List<? extends ReferenceCounted> payload) {
        long length = 0;
        for (ReferenceCounted part : payload) {
            length += length(part);
        }
        return Math.toIntExact(length);
    }

    static int length(ReferenceCounted part) {
        return part instanceof FileSlice slice ? (int) slice.count() : ((ByteBuf) part).readableBytes();
    }

    <T> T header(Parser<T> parser) throws CairnException {
        try {
            return parser.parseFrom(header);
        } catch (InvalidProtocolBufferException e) {
            throw malformed("its message cannot be decoded");
        }
    }

    static CairnException malformed(String why) {
        return new CairnException(
                ErrorCode.MALFORMED, "malformed frame: " + why + ". Check that both ends run the same Cairn.");
    }
}
