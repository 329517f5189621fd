package io.cairn.consensus.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.zip.CRC32C;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogFormat;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.thirdparty.com.google.protobuf.WireFormat;

/**
 * Cuts a write that power loss interrupted off the open log segment. A record is a length, an entry and a CRC32C, and
 * is written over zeros. So a bad record with a sector still zero was never synced or acknowledged. Any other bad
 * record may have been, and dropping it could lose a committed entry.
 */
final class TornTail {
    private static final int SECTOR = 512;

    /** The most that precedes the body of a record's entry: its length, term and index, and the body's tag and length. */
    private static final int HEAD_BYTES = 32;

    private TornTail() {}

    /** Returns how many entries the segment holds, all of which are then durable. */
    static int cut(Path segment) throws IOException {
        byte[] bytes = Files.readAllBytes(segment);
        int entries = 0;
        int start = SegmentedRaftLogFormat.getHeaderLength();
        while (start < bytes.length) {
            long end = endOfRecord(bytes, start);
            if (end <= bytes.length && isIntact(bytes, start, (int) end)) {
                entries++;
                start = (int) end;
            } else if (isUnwritten(bytes, start, agreesOnEnd(bytes, start, end) ? end : start + HEAD_BYTES)) {
                break;
            } else {
                throw new IOException(("%s is damaged at byte %d. Remove this member from its group, delete its copy "
                                + "of the group and add it again; the other members have its entries.")
                        .formatted(segment, start));
            }
        }
        try (FileChannel channel = FileChannel.open(segment, StandardOpenOption.WRITE)) {
            channel.truncate(start).force(true);
        }
        return entries;
    }

    private static long endOfRecord(byte[] bytes, int start) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(bytes, start, bytes.length - start);
        try {
            long length = Integer.toUnsignedLong(in.readRawVarint32());
            return start + length + in.getTotalBytesRead() + Integer.BYTES;
        } catch (InvalidProtocolBufferException _) {
            return in.isAtEnd() ? Long.MAX_VALUE : Math.min(bytes.length, start + 1 + Integer.BYTES);
        }
    }

    private static boolean isIntact(byte[] bytes, int start, int end) {
        if (end - start <= Integer.BYTES + 1) {
            return false;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, start, end - start - Integer.BYTES);
        return (int) checksum.getValue() == ByteBuffer.wrap(bytes).getInt(end - Integer.BYTES);
    }

    /** Whether the entry's last field ends where the record's length says. A damaged length may point into the zeros. */
    private static boolean agreesOnEnd(byte[] bytes, int start, long end) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(bytes, start, Math.min(HEAD_BYTES, bytes.length - start));
        try {
            in.readRawVarint32();
            while (WireFormat.getTagWireType(in.readRawVarint32()) == WireFormat.WIRETYPE_VARINT) {
                in.readRawVarint64();
            }
            long body = in.readRawVarint32();
            return start + in.getTotalBytesRead() + body + Integer.BYTES == end;
        } catch (InvalidProtocolBufferException _) {
            return false;
        }
    }

    /** Whether a part of the range is past the end of the file, or in a sector that is still zero. */
    private static boolean isUnwritten(byte[] bytes, int start, long end) {
        if (end > bytes.length) {
            return true;
        }
        int from = start;
        while (from < end) {
            int to = Math.min(bytes.length, (from / SECTOR + 1) * SECTOR);
            if (SegmentedRaftLogFormat.isTerminator(bytes, from, to - from)) {
                return true;
            }
            from = to;
        }
        return false;
    }
}
