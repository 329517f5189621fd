package io.cairn.consensus.rpc;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;

/** A request on the wire: a format version, a kind, a group and one of Ratis's messages. Replies travel bare. */
public final class Envelope {
    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = 2 + Integer.BYTES;

    enum Kind {
        APPEND,
        VOTE,
        INSTALL,
        TAKE_OVER
    }

    /** By their number on the wire. */
    private static final List<Kind> KINDS = List.of(Kind.APPEND, Kind.VOTE, Kind.INSTALL, Kind.TAKE_OVER);

    private final byte[] bytes;

    private Envelope(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Checks the header, and keeps the bytes. */
    public static Envelope of(byte[] bytes) throws IOException {
        if (bytes.length > 0 && bytes[0] != VERSION) {
            throw new IOException("a Raft message has format " + bytes[0] + ", but this Cairn reads only format "
                    + VERSION + ". Run the same Cairn on every node.");
        }
        if (bytes.length < HEADER_BYTES || Byte.toUnsignedInt(bytes[1]) >= KINDS.size()) {
            throw new IOException("a Raft message of " + bytes.length + " bytes has no valid header");
        }
        return new Envelope(bytes);
    }

    static byte[] encode(Kind kind, int group, MessageLite request) throws IOException {
        int size = request.getSerializedSize();
        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + size);
        out.put(VERSION).put((byte) KINDS.indexOf(kind)).putInt(group);
        request.writeTo(CodedOutputStream.newInstance(out.array(), HEADER_BYTES, size));
        return out.array();
    }

    public int group() {
        return ByteBuffer.wrap(bytes).getInt(2);
    }

    Kind kind() {
        return KINDS.get(bytes[1]);
    }

    <M> M parse(Parser<M> parser) throws IOException {
        return parser.parseFrom(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES);
    }
}
