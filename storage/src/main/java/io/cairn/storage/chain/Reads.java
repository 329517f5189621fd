package io.cairn.storage.chain;

import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.LogEntry;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.ObjectVersion;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.storage.store.ReadResult;
import io.netty.util.ReferenceCounted;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Answers a serving member's reads, under its leases. A read that overlaps an uncommitted mutation is made at once and
 * answered when that is committed, so later mutations cannot starve it.
 */
final class Reads {
    private static final long MAX_WAITING_BYTES = 64 << 20;

    private record Waiter(long awaited, Request request, ReadResult<List<ReferenceCounted>> result, long bytes) {}

    private final Term term;
    private final Host host;
    private final Uncommitted uncommitted = new Uncommitted();
    private final PriorityQueue<Waiter> waiters = new PriorityQueue<>(Comparator.comparingLong(Waiter::awaited));
    private boolean open;
    private long leasedUntil;
    private long asked;

    Reads(Term term) {
        this.term = term;
        this.host = term.host;
        this.leasedUntil = host.self.now();
    }

    void open() {
        open = true;
    }

    /** Opens a member that has nobody to ask whether its last mutations were acknowledged, and so shows none. */
    void openAlone() {
        for (long sequence = term.copy.committed + 1; sequence <= term.copy.sequence(); sequence++) {
            LogEntry entry = term.copy.entry(sequence);
            if (entry == null) {
                return;
            }
            uncommitted.add(entry);
        }
        open = true;
    }

    void close() {
        open = false;
        while (!waiters.isEmpty()) {
            discard(waiters.remove());
        }
    }

    void applied(LogEntry entry) {
        uncommitted.add(entry);
    }

    /** Takes note that every member has synced all up to a sequence. */
    void commit(long sequence) {
        if (sequence <= term.copy.committed) {
            return;
        }
        term.copy.committed = sequence;
        uncommitted.commit(sequence);
        answerWaiters();
    }

    void tick() {
        asked = 0;
        answerWaiters();
    }

    /** False if the read cannot be made now. */
    boolean answer(ReadObject read, Request request) {
        if (!open || !host.mayRead() || !isLeased()) {
            return false;
        }
        Uncommitted.Bearing bearing = uncommitted.on(read);
        boolean alone = term.group.getReadOnly();
        ObjectId object = Names.id(term.copy.id, read.getObject());
        if (bearing.awaited() == 0) {
            if (alone) {
                term.note(Incident.READ_ALONE);
            }
            host.read(object, read, result -> reply(request, result, bearing.length()));
            return true;
        }
        if (alone || host.bytesInWaitingReads >= MAX_WAITING_BYTES) {
            return false;
        }
        term.note(Incident.READ_WAITED);
        long bytes = (long) read.getLength() + Checksums.BLOCK_SIZE;
        host.bytesInWaitingReads += bytes;
        host.read(object, read, result -> enqueue(new Waiter(bearing.awaited(), request, result, bytes)));
        return true;
    }

    private boolean isLeased() {
        long now = host.self.now();
        if (leasedUntil - now > 0) {
            return true;
        }
        Leases leases = host.self.leases;
        long left = term.group.getReadOnly() ? leases.fromManager().left(host.map, now) : Timing.LEASE;
        for (long disk : term.others()) {
            Node node = host.map.nodeOf(disk);
            left = Math.min(left, node == null ? 0 : leases.from(node.getName()).left(host.map, now));
        }
        leasedUntil = now + left;
        return left > 0;
    }

    private void enqueue(Waiter waiter) {
        if (open) {
            waiters.add(waiter);
            answerWaiters();
        } else {
            discard(waiter);
        }
    }

    private void answerWaiters() {
        while (!waiters.isEmpty() && waiters.element().awaited() <= term.copy.committed) {
            Waiter waiter = waiters.remove();
            host.bytesInWaitingReads -= waiter.bytes();
            reply(waiter.request(), waiter.result(), -1);
        }
        if (!waiters.isEmpty() && waiters.element().awaited() != asked && term.head() != host.id) {
            asked = waiters.element().awaited();
            term.send(term.head(), ChainMessage.newBuilder().setAwaited(asked));
        }
    }

    private void discard(Waiter waiter) {
        host.bytesInWaitingReads -= waiter.bytes();
        if (waiter.result() instanceof ReadResult.Found<List<ReferenceCounted>> found) {
            found.data().forEach(ReferenceCounted::release);
        }
        host.refuseStale(waiter.request());
    }

    private static void reply(Request request, ReadResult<List<ReferenceCounted>> result, int length) {
        switch (result) {
            case ReadResult.Found<List<ReferenceCounted>> found ->
                request.reply(
                        ObjectData.newBuilder()
                                .setExists(true)
                                .setObjectLength(
                                        length >= 0
                                                ? length
                                                : (int) found.stat().length())
                                .setOffset((int) found.offset())
                                .setChecksums(found.checksums())
                                .setVersion(ObjectVersion.newBuilder()
                                        .setChainVersion(found.stat().stamp().chainVersion())
                                        .setSequence(found.stat().stamp().sequence()))
                                .build(),
                        found.data());
            case ReadResult.Absent<?> _ -> request.reply(ObjectData.getDefaultInstance(), List.of());
            case ReadResult.Damaged<?> _ -> request.fail(ErrorCode.EIO, "this copy of the object is damaged");
            case ReadResult.Failed<?>(var cause) ->
                request.fail(ErrorCode.UNAVAILABLE, "the disk has failed: " + cause.getMessage());
        }
    }
}
