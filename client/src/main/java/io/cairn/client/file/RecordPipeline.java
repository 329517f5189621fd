package io.cairn.client.file;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.InFlight;
import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Extent;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * One turn of a lone appender on a slow link. It sends batches ahead, and commits the file up to the first that is not
 * yet stored. What lies beyond is seen by nobody, and is cut off if the client fails: the claim is BUFFER throughout,
 * with no promise of a tail.
 */
final class RecordPipeline {
    /** Lets callers that were just answered append again, or their records would wait for a whole commit to be sent. */
    private static final Duration GATHERING = Duration.ofMillis(2);

    private static final class Batch {
        final List<PendingRecord> records;
        final long end;
        final List<Long> objects = new ArrayList<>();
        CompletableFuture<Void> stored = Futures.done();

        Batch(List<PendingRecord> records, long end) {
            this.records = records;
            this.end = end;
        }

        boolean hasLanded() {
            return stored.isDone() && !stored.isCompletedExceptionally();
        }
    }

    private final Holder holder;
    private final HeldInode held;
    private final FileWriter writer;
    private final FileClaim claim;
    private final Supplier<List<PendingRecord>> source;
    private final Queue<Batch> unanswered = new ArrayDeque<>();
    private final InFlight writes = new InFlight();
    private final CompletableFuture<Void> over = new CompletableFuture<>();
    private long end;
    private boolean begun;

    /** @param source gives the next batch, which is empty if there is none for now */
    RecordPipeline(Holder holder, HeldInode held, FileWriter writer, Supplier<List<PendingRecord>> source) {
        this.holder = holder;
        this.held = held;
        this.writer = writer;
        this.claim = writer.claim;
        this.source = source;
    }

    /** Ends with nothing in flight, once the records run out or another job wants its turn. */
    CompletableFuture<Void> run() {
        // The commit withdraws any promise of a tail.
        return writer.settle(null).thenCompose(settled -> {
            end = claim.size();
            step();
            return writer.unsynced.orLose(
                    over.exceptionallyCompose(thrown -> writes.idle().thenCompose(idle -> over)));
        });
    }

    /** The records that a failed run took, and left unanswered. */
    List<PendingRecord> failed() {
        return unanswered.stream().flatMap(batch -> batch.records.stream()).toList();
    }

    private void step() {
        Futures.when(
                holder.leasedToWrite(held.number).thenCompose(leased -> fill()),
                filled -> {
                    if (unanswered.isEmpty()) {
                        over.complete(null);
                    } else {
                        Futures.when(advance(), advanced -> step(), over::completeExceptionally);
                    }
                },
                over::completeExceptionally);
    }

    private CompletableFuture<Void> fill() {
        boolean hasRoom = claim.pace().admits(unanswered.size(), end - claim.size());
        List<PendingRecord> records = !begun || (hasRoom && !writer.isWanted()) ? source.get() : List.of();
        if (records.isEmpty()) {
            return Futures.done();
        }
        begun = true;
        long start = end;
        end = PendingRecord.place(records, start);
        Batch batch = new Batch(records, end);
        unanswered.add(batch);
        if (end > Limits.FILE_BYTES) {
            return CompletableFuture.failedFuture(FileHandle.tooLarge());
        }
        ByteBuf data = PendingRecord.join(records);
        return requireClaim()
                .thenCompose(claimed -> claim.makeRoom(batch.end, 0))
                .thenCompose(allowed -> send(batch, start, data))
                .whenComplete((sent, thrown) -> data.release())
                .thenCompose(sent -> fill());
    }

    private CompletableFuture<Void> send(Batch batch, long position, ByteBuf data) {
        if (!data.isReadable()) {
            return Futures.done();
        }
        return claim.objects.prepare(position).thenCompose(prepared -> {
            int most = Math.min(data.readableBytes(), claim.pace().sliceBytes());
            Extent extent = Extent.at(claim.content().getLayout(), position, most);
            CompletableFuture<?> write = ContentObjects.write(
                    holder.backend(), claim.pass, claim.content(), position, data.readRetainedSlice(extent.length()));
            batch.objects.add(extent.index());
            batch.stored = Futures.all(List.of(batch.stored, writes.add(write)));
            return send(batch, position + extent.length(), data);
        });
    }

    private CompletableFuture<?> advance() {
        return unanswered
                .element()
                .stored
                // The last commit has ended the room that was set aside for what was sent ahead.
                .thenCompose(stored -> claim.makeRoom(end, 0))
                .thenCompose(allowed -> requireClaim())
                .thenCompose(claimed -> commit())
                .thenCompose(answered -> holder.backend().delay(GATHERING));
    }

    /** The claim hears of a batch only here, since the reply to a commit would wipe out what it had heard meanwhile. */
    private CompletableFuture<Void> commit() {
        List<Batch> landed = unanswered.stream().takeWhile(Batch::hasLanded).toList();
        for (Batch batch : landed) {
            batch.objects.forEach(claim.objects::stored);
            writer.unsynced.wrote(batch.end);
        }
        return writer.settle(null)
                .thenRun(() ->
                        landed.forEach(batch -> unanswered.remove().records.forEach(PendingRecord::answer)));
    }

    private CompletableFuture<Void> requireClaim() {
        return claim.claim() == CLAIM_BUFFER ? Futures.done() : CompletableFuture.failedFuture(Ticket.fenced());
    }
}
