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
import java.util.function.Predicate;

/**
 * Appends records to one file in the order that they came, a batch at a time. Alone, the client picks the offsets and
 * buffers. Beside others, the head of the last object's chain picks them.
 */
final class Appender {
    private static final int MAX_BATCH_RECORDS = 8192;
    private static final long AT_END = -1;
    private static final Duration GATHERING = Duration.ofNanos(400_000);
    private static final int MOST_GATHERED = 256;

    private final Holder holder;
    private final HeldInode held;
    private final FileWriter writer;
    private final FileClaim claim;
    private final Queue<PendingRecord> waiting = new ArrayDeque<>();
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
        PendingRecord record = new PendingRecord(ticket, data, durable);
        waiting.add(record);
        if (waiting.size() >= expected) {
            gathering.cancel(false);
        }
        schedule();
        return record.result;
    }

    private void schedule() {
        if (scheduled || waiting.isEmpty()) {
            return;
        }
        scheduled = true;
        List<PendingRecord> batch = new ArrayList<>();
        Futures.when(
                writer.inTurn(() -> obtainClaim()
                        .thenCompose(claimed -> isWorthPipelining() ? pipeline(batch) : store(take(batch)))),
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

    private boolean canShare(PendingRecord record) {
        Layout layout = claim.content().getLayout();
        return !Layouts.isStriped(layout) && record.length <= Layouts.maxRecordBytes(layout.getObjectSize());
    }

    /** Whether more waits than one request should carry, and this client picks the offsets. */
    private boolean isWorthPipelining() {
        int sliceBytes = claim.pace().sliceBytes();
        return sliceBytes < Pieces.MAX_BYTES
                && claim.claim() == CLAIM_BUFFER
                && claim.birth() == null
                && waiting.stream()
                                .limit(MAX_BATCH_RECORDS)
                                .takeWhile(record -> record.durable)
                                .mapToLong(record -> record.length)
                                .sum()
                        > sliceBytes;
    }

    /** Answers the records that it stores, and adds those that it could not to the list. */
    private CompletableFuture<Void> pipeline(List<PendingRecord> failed) {
        RecordPipeline pipeline = new RecordPipeline(
                holder,
                held,
                writer,
                () -> take(new ArrayList<>(), claim.pace().sliceBytes(), record -> record.durable));
        return pipeline.run().whenComplete((done, thrown) -> failed.addAll(pipeline.failed()));
    }

    private List<PendingRecord> take(List<PendingRecord> batch) {
        return claim.claim() == CLAIM_BUFFER
                ? take(batch, Pieces.MAX_BYTES, record -> true)
                : take(batch, claim.pace().batchBytes(), record -> batch.isEmpty() || canShare(record));
    }

    /** The first record may exceed the size. */
    private List<PendingRecord> take(List<PendingRecord> batch, int maxBytes, Predicate<PendingRecord> suits) {
        long bytes = 0;
        while (!waiting.isEmpty() && batch.size() < MAX_BATCH_RECORDS) {
            PendingRecord record = waiting.element();
            bytes += record.length;
            if (!suits.test(record) || (!batch.isEmpty() && bytes > maxBytes)) {
                break;
            }
            waiting.remove();
            if (record.ticket.failure != null) {
                record.result.completeExceptionally(record.ticket.failure);
                break;
            }
            batch.add(record);
        }
        return batch;
    }

    private CompletableFuture<Void> store(List<PendingRecord> batch) {
        if (batch.isEmpty()) {
            return Futures.done();
        }
        long bytes = batch.stream().mapToLong(record -> record.length).sum();
        if (claim.size() > Limits.FILE_BYTES - bytes) {
            return CompletableFuture.failedFuture(FileHandle.tooLarge());
        }
        if (claim.claim() != CLAIM_BUFFER) {
            return claim.makeRoom(claim.size() + bytes, bytes)
                    .thenCompose(allowed -> writer.unsynced.orLose(appendShared(batch)))
                    .thenCompose(appended -> writer.settle(null));
        }
        long start = claim.size();
        PendingRecord.place(batch, start);
        ByteBuf records = PendingRecord.join(batch);
        // A refusal half-way would leave a part of a record.
        return writer.add(start, records)
                .exceptionallyCompose(thrown -> claim.size() > start
                        ? writer.unsynced.orLose(CompletableFuture.failedFuture(thrown))
                        : CompletableFuture.failedFuture(thrown))
                .whenComplete((added, thrown) -> records.release());
    }

    private void answer(List<PendingRecord> batch) {
        boolean durable = batch.stream().anyMatch(record -> record.durable);
        Futures.when(
                durable || !claim.needsCommit() ? writer.sync(writer.unsynced.mark()) : writer.unsynced.owe(),
                done -> {
                    expected = batch.size() + waiting.size();
                    batch.forEach(PendingRecord::answer);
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
    private static void fail(List<PendingRecord> batch, CairnException failure) {
        for (PendingRecord record : batch) {
            if (record.durable) {
                record.ticket.fail(failure);
            }
            record.result.completeExceptionally(failure);
        }
    }

    private CompletableFuture<Void> appendShared(List<PendingRecord> records) {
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
                    List<PendingRecord> rest = records.subList(taken, records.size());
                    return (done.getEnd() < objectSize ? grow(base + done.getEnd()) : passBorder(tail.index(), done))
                            .thenCompose(grown -> appendShared(rest));
                });
    }

    private CompletableFuture<MutationDone> offer(Extent tail, List<PendingRecord> records) {
        Content content = claim.content();
        ObjectId object = Generations.own(content, tail.index());
        ByteBuf payload = PendingRecord.join(records);
        AppendRecords.Builder append = AppendRecords.newBuilder()
                .setObject(Chains.nameOf(object))
                .setEra(content.getEra())
                .setObjectSize(content.getLayout().getObjectSize())
                .setLeastOffset(tail.offset())
                .setChecksums(Checksums.of(0, payload))
                .setMustExist(Ranges.contains(content.getWrittenList(), tail.index()));
        records.forEach(record -> append.addLengths(record.length));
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
}
