package io.cairn.storage.chain;

import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.watch.Span;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.Committed;
import io.cairn.protocol.wire.Forward;
import io.cairn.protocol.wire.LogEntry;
import io.cairn.protocol.wire.Synced;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** A member behind the head: passes each mutation on, applies it, and tells the head how far it has synced. */
final class Follower {
    private final Term term;
    private final Copy copy;
    private final Reads reads;
    private final @Nullable Long successor;
    private long synced;
    private long told;
    private boolean willTell;

    Follower(Term term, Reads reads) {
        this.term = term;
        this.copy = term.copy;
        this.reads = reads;
        int next = term.chain.indexOf(term.host.id) + 1;
        this.successor = next < term.chain.size() ? term.chain.get(next) : null;
        this.synced = copy.sequence();
    }

    void receive(ChainMessage message, ByteBuf payload) {
        if (message.hasForward()) {
            apply(message.getForward(), payload);
            return;
        }
        Committed committed = message.getCommitted();
        reads.commit(committed.getSequence());
        if (committed.getOverdue() > 0 && successor != null) {
            long passedOn = Math.min(committed.getOverdue(), copy.sequence());
            term.send(
                    successor,
                    ChainMessage.newBuilder()
                            .setCommitted(Committed.newBuilder()
                                    .setSequence(committed.getSequence())
                                    .setOverdue(passedOn)));
        }
        if (committed.getOverdue() > 0 || committed.getSpaceQuery() != 0) {
            tell(Synced.newBuilder()
                    .setMissing(committed.getOverdue() > copy.sequence() ? copy.sequence() + 1 : 0)
                    .setSpaceQuery(committed.getSpaceQuery()));
        }
    }

    /** What comes out of order or damaged is dropped, and the head sends it again. */
    private void apply(Forward forward, ByteBuf payload) {
        LogEntry entry = forward.getEntry();
        long sequence = entry.getPosition().getSequence();
        if (sequence != copy.sequence() + 1) {
            return;
        }
        if (successor != null) {
            term.forward(successor, forward, payload);
        }
        int offset = entry.getEffectsCount() == 0 ? 0 : entry.getEffects(0).getOffset();
        if (Checksums.match(forward.getChecksums(), offset, payload)) {
            reads.commit(forward.getCommitted());
            reads.applied(entry);
            Span span = term.host.outbox.trace(forward, successor == null, payload.readableBytes());
            copy.apply(forward, payload, Copy.Place.BACKUP, () -> {
                span.succeeded();
                synced(sequence);
            });
        }
    }

    private void synced(long sequence) {
        synced = sequence;
        if (term.isOver()) {
            return;
        }
        if (sequence == copy.sequence()) {
            tell(Synced.newBuilder());
        } else if (!willTell) {
            // Later mutations probably shared this sync, and one message will do for all.
            willTell = true;
            term.host.loop.execute(term.ifCurrent(() -> {
                willTell = false;
                if (told < synced) {
                    tell(Synced.newBuilder());
                }
            }));
        }
    }

    private void tell(Synced.Builder news) {
        told = synced;
        news.setSequence(synced).setFreeBytes(term.host.freeBytes());
        term.send(term.head(), ChainMessage.newBuilder().setSynced(news));
    }
}
