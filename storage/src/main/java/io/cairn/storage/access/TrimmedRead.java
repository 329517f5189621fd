package io.cairn.storage.access;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.storage.chain.Request;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.channel.FileRegion;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.List;

/** A read of a frozen object. Its answer is widened to whole blocks, and the last may have bytes that a truncate hid. */
public record TrimmedRead(Request read, long visibleEnd) implements Request {
    /** The end is what {@link Door#check} gave. */
    public static Request of(Request read, long visibleEnd) {
        return visibleEnd == Long.MAX_VALUE ? read : new TrimmedRead(read, visibleEnd);
    }

    @Override
    public ByteBuf payload() {
        return read.payload();
    }

    @Override
    public void fail(Failure failure) {
        read.fail(failure);
    }

    @Override
    public void reply(MessageLite message, List<? extends ReferenceCounted> payload) {
        ObjectData header = (ObjectData) message;
        long length = payload.stream().mapToLong(TrimmedRead::lengthOf).sum();
        if (header.getOffset() + length <= visibleEnd) {
            read.reply(header, payload);
            return;
        }
        ByteBuf bytes = EventLoops.BUFFERS.directBuffer((int) length);
        try {
            gather(payload, bytes);
            // Damage must not get good checksums. With none, the reader reports it as it would have.
            boolean intact = Checksums.match(header.getChecksums(), header.getOffset(), bytes);
            bytes.writerIndex((int) (visibleEnd - header.getOffset()));
            ByteString checksums = intact ? Checksums.of(header.getOffset(), bytes) : ByteString.EMPTY;
            read.reply(header.toBuilder().setChecksums(checksums).build(), List.of(bytes.retain()));
        } catch (IOException e) {
            read.fail(ErrorCode.EIO, "this copy of the object cannot be read: " + e.getMessage());
        } finally {
            bytes.release();
            payload.forEach(ReferenceCounted::release);
        }
    }

    private static long lengthOf(ReferenceCounted part) {
        return part instanceof FileRegion region ? region.count() : ((ByteBuf) part).readableBytes();
    }

    private static void gather(List<? extends ReferenceCounted> parts, ByteBuf into) throws IOException {
        WritableByteChannel sink = Channels.newChannel(new ByteBufOutputStream(into));
        for (ReferenceCounted part : parts) {
            if (part instanceof FileRegion region) {
                while (region.transferred() < region.count()) {
                    region.transferTo(sink, region.transferred());
                }
            } else {
                into.writeBytes((ByteBuf) part);
            }
        }
    }
}
