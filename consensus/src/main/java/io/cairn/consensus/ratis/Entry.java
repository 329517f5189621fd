package io.cairn.consensus.ratis;

import java.nio.ByteBuffer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * What a leader writes to the log.
 *
 * @param term the term in which it was decided, which need not be the one in which Ratis appends it
 * @param holdsLease false if the leader has stopped answering for good, so that the next need not wait
 */
record Entry(long term, boolean holdsLease, ByteBuffer changes) {
    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = 2 + Long.BYTES;

    static Entry batch(long term, ByteBuffer changes) {
        return new Entry(term, true, changes);
    }

    static Entry resignation(long term) {
        return new Entry(term, false, ByteBuffer.allocate(0));
    }

    static Entry of(LogEntryProto logged) {
        ByteBuffer in = logged.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer();
        byte version = in.get();
        if (version != VERSION) {
            throw new IllegalStateException("a log entry has format " + version + ", but this Cairn reads only format "
                    + VERSION + ". Run the Cairn that wrote it.");
        }
        return new Entry(in.getLong(), in.get() != 0, in);
    }

    ByteString encode() {
        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + changes.remaining());
        out.put(VERSION).putLong(term).put((byte) (holdsLease ? 1 : 0)).put(changes.duplicate());
        return UnsafeByteOperations.unsafeWrap(out.array());
    }
}
