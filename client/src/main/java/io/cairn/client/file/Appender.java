package io.cairn.client.file;

import static io.cairn.protocol.wire.Claim.CLAIM_APPEND;
import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Chains;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.AppendRecords;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.Stat;
import io.cairn.protocol.wire.WriteObject;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * Appends records to one file in the order that they came, a batch at a time. Alone, the client picks the offsets and
 * buffers. Beside others, the head of the last object's chain picks them.
 */
final class Appender {
    private static final int MAX_BATCH_RECORDS = 8192;
    private static final long AT_END = -1;
    private static final Duration GATHERING = Duration.ofNanos(400_000);
    private static final int MOST_GATHERED = 256;

    private static final class Entry {
        final Ticket ticket;
        final ByteBuf data;
        final int length;
        final boolean durable;
        final CompletableFuture<Long> result = new CompletableFuture<>();
        long offset;

        Entry(Ticket ticket, ByteBuf data, boolean durable) {
            this.ticket = ticket;
            this.data = data;
            this.length = data.readableBytes();
            this.durable = durable;
        }
    }

    private final Holder holder;
    private final HeldInode held;
    private final FileWriter writer;
    private final FileClaim claim;
    private final Queue<Entry> waiting = new ArrayDeque<>();
    private boolean scheduled;
    /** How many records were about at the end of the last batch. */
    private int expected;

    private CompletableFuture<?> gathering = Futures.done();

    Appender(Holder holder, HeldInode held, FileWriter writer) {
        this.holder = holder;
        this.held = held;
        this.writer = writer;
        this.claim = writer.claim;
    }

    /** Gives the record's offset. It is read before that, or retained. */
    CompletableFuture<Long> append(Ticket ticket, ByteBuf data, boolean durable) {
        Entry entry = new Entry(ticket, data, durable);
        waiting.add(entry);
        if (waiting.size() >= expected) {
            gathering.cancel(false);
        }
        schedule();
        return entry.result;
    }

    private void schedule() {
        if (scheduled || waiting.isEmpty()) {
            return;
        }
        scheduled = true;
        List<Entry> batch = new ArrayList<>();
        Futures.when(
                writer.inTurn(() -> obtainClaim().thenCompose(claimed -> store(take(batch)))),
                stored -> answer(batch),
                failure -> {
                    if (batch.isEmpty()) {
                        batch.addAll(waiting);
                        waiting.clear();
                    }
                    fail(batch, failure);
                    next();
                });
    }

    private void next() {
        scheduled = false;
        schedule();
    }

    private CompletableFuture<Void> obtainClaim() {
        // The first claim tells the layout.
        return writer.obtain(needed(), AT_END).thenCompose(claimed -> writer.obtain(needed(), AT_END));
    }

    private Claim needed() {
        Layout layout = claim.content().getLayout();
        return layout.getObjectSize() == 0 || canShare(waiting.element()) ? CLAIM_APPEND : CLAIM_BUFFER;
    }

    private boolean canShare(Entry entry) {
        Layout layout = claim.content().getLayout();
        return !Layouts.isStriped(layout) && entry.length <= Layouts.maxRecordBytes(layout.getObjectSize());
    }

    private List<Entry> take(List<Entry> batch) {
        long bytes = 0;
        while (!waiting.isEmpty() && batch.size() < MAX_BATCH_RECORDS) {
            Entry entry = waiting.element();
            bytes += entry.length;
            if (!batch.isEmpty() && (bytes > Pieces.MAX_BYTES || (claim.claim() != CLAIM_BUFFER && !canShare(entry)))) {
                break;
            }
            waiting.remove();
            if (entry.ticket.failure != null) {
                entry.result.completeExceptionally(entry.ticket.failure);
                break;
            }
            batch.add(entry);
        }
        return batch;
    }

    private CompletableFuture<Void> store(List<Entry> batch) {
        if (batch.isEmpty()) {
            return Futures.done();
        }
        long bytes = batch.stream().mapToLong(entry -> entry.length).sum();
        if (claim.size() > Limits.FILE_BYTES - bytes) {
            return CompletableFuture.failedFuture(FileHandle.tooLarge());
        }
        if (claim.claim() != CLAIM_BUFFER) {
            return claim.makeRoom(claim.size() + bytes, bytes)
                    .thenCompose(allowed -> writer.unsynced.orLose(appendShared(batch)))
                    .thenCompose(appended -> writer.settle(null));
        }
        long start = claim.size();
        long end = start;
        for (Entry entry : batch) {
            entry.offset = end;
            end += entry.length;
        }
        ByteBuf records = join(batch);
        // A refusal half-way would leave a part of a record.
        return writer.add(start, records)
                .exceptionallyCompose(thrown -> claim.size() > start
                        ? writer.unsynced.orLose(CompletableFuture.failedFuture(thrown))
                        : CompletableFuture.failedFuture(thrown))
                .whenComplete((added, thrown) -> records.release());
    }

    private void answer(List<Entry> batch) {
        boolean durable = batch.stream().anyMatch(entry -> entry.durable);
        Futures.when(
                durable || !claim.needsCommit() ? writer.sync(writer.unsynced.mark()) : writer.unsynced.owe(),
                done -> {
                    expected = batch.size() + waiting.size();
                    batch.forEach(entry -> entry.result.complete(entry.offset));
                    Futures.after(durable ? gather() : Futures.done(), this::next);
                },
                failure -> {
                    fail(batch, failure);
                    next();
                });
    }

    /**
     * Threads that were just answered are about to append again. Without a moment's wait for them they would split into
     * two groups that take turns, and each record would wait for two syncs.
     */
    private CompletableFuture<?> gather() {
        boolean worthIt = expected > 1 && expected <= MOST_GATHERED && waiting.size() < expected;
        gathering = worthIt ? holder.backend().delay(GATHERING) : Futures.done();
        return gathering;
    }

    /** A later record must not land in the place of one that failed. */
    private static void fail(List<Entry> batch, CairnException failure) {
        for (Entry entry : batch) {
            if (entry.durable) {
                entry.ticket.fail(failure);
            }
            entry.result.completeExceptionally(failure);
        }
    }

    private CompletableFuture<Void> appendShared(List<Entry> records) {
        if (records.isEmpty()) {
            return Futures.done();
        }
        int objectSize = claim.content().getLayout().getObjectSize();
        Extent tail = Extent.at(claim.content().getLayout(), claim.size(), 0);
        long base = claim.size() - tail.offset();
        return claim.objects
                .prepare(claim.size())
                .thenCompose(prepared -> offer(tail, records))
                .thenCompose(done -> {
                    claim.objects.stored(tail.index());
                    int taken = 0;
                    for (int at = done.getStart(); at < done.getEnd(); at += records.get(taken++).length) {
                        records.get(taken).offset = base + at;
                    }
                    List<Entry> rest = records.subList(taken, records.size());
                    return (done.getEnd() < objectSize ? grow(base + done.getEnd()) : passBorder(tail.index(), done))
                            .thenCompose(grown -> appendShared(rest));
                });
    }

    private CompletableFuture<MutationDone> offer(Extent tail, List<Entry> records) {
        Content content = claim.content();
        ObjectId object = Generations.own(content, tail.index());
        ByteBuf payload = join(records);
        AppendRecords.Builder append = AppendRecords.newBuilder()
                .setObject(Chains.nameOf(object))
                .setEra(content.getEra())
                .setObjectSize(content.getLayout().getObjectSize())
                .setLeastOffset(tail.offset())
                .setChecksums(Checksums.of(0, payload))
                .setMustExist(Ranges.contains(content.getWrittenList(), tail.index()));
        records.forEach(entry -> append.addLengths(entry.length));
        return holder.backend().mutate(claim.pass, object, Mutation.newBuilder().setAppend(append), payload);
    }

    /** Moves on from a closed object. If its overflow has been carried, the committed size says so. */
    private CompletableFuture<Void> passBorder(long index, MutationDone closed) {
        long border = (index + 1) * claim.content().getLayout().getObjectSize();
        if (closed.getStart() < closed.getEnd()) {
            return carry(index, border, closed.getEnd());
        }
        Stat.Builder stat = Stat.newBuilder().setLocation(Locations.of(held.number));
        return holder.ask(MetadataRequest.newBuilder().setStat(stat)).thenCompose(reply -> {
            long committed = reply.getAttributes().getSize();
            return committed >= border ? grow(committed) : carry(index, border, closed.getEnd());
        });
    }

    private CompletableFuture<Void> carry(long index, long border, int objectLength) {
        Content content = claim.content();
        int objectSize = content.getLayout().getObjectSize();
        int overflow = objectLength - objectSize;
        if (overflow == 0) {
            return grow(border);
        }
        WriteObject.Builder write =
                WriteObject.newBuilder().setEra(content.getEra()).setIfEmpty(true);
        return claim.objects
                .prepare(border)
                .thenCompose(prepared ->
                        holder.backend().readObject(claim.pass, Generations.own(content, index), objectSize, overflow))
                .thenCompose(found -> {
                    if (found.data().readableBytes() != overflow) {
                        found.data().release();
                        return Futures.failed(ErrorCode.STALE_ERA, "the end of the file was cut off");
                    }
                    return ContentObjects.write(
                            holder.backend(), claim.pass, Generations.own(content, index + 1), write, found.data());
                })
                .thenCompose(carried -> {
                    claim.objects.stored(index + 1);
                    return grow(border + overflow);
                });
    }

    private CompletableFuture<Void> grow(long size) {
        writer.unsynced.wrote(size);
        return Futures.done();
    }

    /** One buffer is cheaper to checksum and send than many small ones. */
    private static ByteBuf join(List<Entry> records) {
        if (records.size() == 1) {
            return records.get(0).data.retainedDuplicate();
        }
        ByteBuf joined = EventLoops.BUFFERS.directBuffer(
                records.stream().mapToInt(entry -> entry.length).sum());
        records.forEach(entry -> joined.writeBytes(entry.data, entry.data.readerIndex(), entry.length));
        return joined;
    }
}
