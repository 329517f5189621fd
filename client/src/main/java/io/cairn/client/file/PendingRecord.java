package io.cairn.client.file;

import io.cairn.protocol.transport.EventLoops;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A record that has yet to be told its offset. */
final class PendingRecord {
    final Ticket ticket;
    final int length;
    final boolean durable;
    final CompletableFuture<Long> result = new CompletableFuture<>();
    long offset;

    private final ByteBuf data;

    PendingRecord(Ticket ticket, ByteBuf data, boolean durable) {
        this.ticket = ticket;
        this.data = data;
        this.length = data.readableBytes();
        this.durable = durable;
    }

    /** Puts records end to end from a position, and gives where they end. */
    static long place(List<PendingRecord> records, long start) {
        long end = start;
        for (PendingRecord record : records) {
            record.offset = end;
            end += record.length;
        }
        return end;
    }

    /** One buffer is cheaper to checksum and send than many small ones. */
    static ByteBuf join(List<PendingRecord> records) {
        if (records.size() == 1) {
            return records.get(0).data.retainedDuplicate();
        }
        ByteBuf joined = EventLoops.BUFFERS.directBuffer(
                records.stream().mapToInt(record -> record.length).sum());
        records.forEach(record -> joined.writeBytes(record.data, record.data.readerIndex(), record.length));
        return joined;
    }

    void answer() {
        result.complete(offset);
    }
}
