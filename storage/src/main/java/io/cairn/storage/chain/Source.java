package io.cairn.storage.chain;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.Fetch;
import io.cairn.protocol.wire.Piece;
import io.cairn.protocol.wire.Query;
import io.cairn.protocol.wire.QueryResult;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A serving member that this disk copies from, one query at a time. A query is repeated until it is answered. */
final class Source {
    private static final int MAX_PATIENCE_TICKS = 4 * Timing.DISK_TICKS_PER_SECOND;

    interface Receiver {
        /** The bytes are those of each piece, verified unless salvaged, and valid until this returns. */
        void receive(QueryResult result, List<ByteBuf> bytes);
    }

    private record Pending(Query query, Urgency urgency, Receiver receiver) {}

    /** Whether whole objects are copied even if damaged, because no member has them sound. They stay damaged. */
    boolean salvages;

    /** Whether whole objects are copied slowly while clients use this disk. */
    boolean yields;

    private final Term term;
    private final long disk;
    private final Urgency urgency;
    private final Runnable onNotInLog;
    private final Runnable onDamaged;
    private @Nullable Pending pending;
    private int patienceTicks;
    private int ticksLeft;

    Source(Term term, long disk, Urgency urgency, Runnable onNotInLog, Runnable onDamaged) {
        this.term = term;
        this.disk = disk;
        this.urgency = urgency;
        this.onNotInLog = onNotInLog;
        this.onDamaged = onDamaged;
    }

    void ask(Query.Builder query, Receiver receiver) {
        ask(query, urgency, receiver);
    }

    private void ask(Query.Builder query, Urgency how, Receiver receiver) {
        pending = new Pending(query.setId(term.host.nextQueryId()).build(), how, receiver);
        patienceTicks = Timing.DISK_TICKS_TO_REPEAT;
        ticksLeft = 0;
        tick();
    }

    /** Asks a source that must have been through all that this copy has seen. */
    void askOnward(Query.Builder query, Receiver receiver) {
        ask(query.setHorizon(term.copy.horizon), receiver);
    }

    /** As {@link #askOnward}, for a part of whole objects. */
    void fetchObjects(Fetch.Builder fetch, Receiver receiver) {
        Query.Builder query =
                Query.newBuilder().setFetch(fetch.setSalvage(salvages)).setHorizon(term.copy.horizon);
        ask(query, yields ? Urgency.YIELDING : urgency, receiver);
    }

    void tick() {
        if (pending == null
                || --ticksLeft > 0
                || (pending.query().hasFetch() && !term.host.repairBudget.allows(pending.urgency()))) {
            return;
        }
        ticksLeft = patienceTicks;
        patienceTicks = Math.min(2 * patienceTicks, MAX_PATIENCE_TICKS);
        term.send(disk, ChainMessage.newBuilder().setQuery(pending.query()));
    }

    void receive(QueryResult result, ByteBuf payload) {
        Pending answered = pending;
        if (answered == null || answered.query().getId() != result.getId()) {
            return;
        }
        term.host.copiedBytes += payload.readableBytes();
        term.host.repairBudget.spend(answered.urgency(), payload.readableBytes());
        List<ByteBuf> bytes = verified(result, payload);
        if (bytes == null || (urgency != Urgency.AWAITED && !term.host.store.hasSpaceFor(payload.readableBytes()))) {
            return;
        }
        pending = null;
        switch (result.getOutcome()) {
            case OK -> answered.receiver().receive(result, bytes);
            case NOT_IN_LOG -> onNotInLog.run();
            case DAMAGED, UNRECOGNIZED -> onDamaged.run();
        }
    }

    private static @Nullable List<ByteBuf> verified(QueryResult result, ByteBuf payload) {
        List<ByteBuf> slices = new ArrayList<>();
        ByteBuf rest = payload.duplicate();
        for (Piece piece : result.getPiecesList()) {
            ByteBuf slice = rest.readSlice(piece.getLength());
            ByteString sent = piece.hasSentChecksums() ? piece.getSentChecksums() : piece.getChecksums();
            if (!Checksums.match(sent, piece.getOffset(), slice)) {
                return null;
            }
            slices.add(slice);
        }
        return slices;
    }
}
