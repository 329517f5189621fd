package io.cairn.metadata.span;

import static java.util.Objects.requireNonNullElse;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Waiters;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Intent;
import io.cairn.metadata.stored.Latch;
import io.cairn.protocol.Defaults;
import java.time.InstantSource;
import java.util.function.LongSupplier;

/** All that one leader remembers of its dealings with other shards. */
public final class Links {
    final int self;
    final Ids ids;
    final Line line;
    final ShapeCache shapes = new ShapeCache();
    final Latches latches;
    final Outbox outbox;
    final Departures departures;

    private final Coordinator coordinator;
    private final Inquiries inquiries;
    private final Runnable onReshape;

    /** Whether the whole tree is here and nobody else knows of it, so that no row needs a second look. */
    private boolean alone;

    /** The highest shard that any leader has heard of. A node's map may lag behind that. */
    private int knownShards;

    /** {@code onReshape} runs when what was derived from other shards' directories may be outdated. */
    public Links(
            int self,
            long term,
            Ids ids,
            Line line,
            Waiters waiters,
            InstantSource wallClock,
            LongSupplier nanoClock,
            Runnable onReshape) {
        this.self = self;
        this.ids = ids;
        this.line = line;
        this.onReshape = onReshape;
        this.latches = new Latches(waiters, nanoClock);
        this.outbox = new Outbox(line);
        this.departures = new Departures(line);
        this.coordinator = new Coordinator(this, term, wallClock);
        this.inquiries = new Inquiries(this);
    }

    public static boolean isAlone(int shard, Reader reader) {
        return shard == Defaults.ROOT_SHARD && reader.get(Tables.SPANNING, Key.EMPTY) == null;
    }

    public void load(Reader reader) {
        alone = isAlone(self, reader);
        if (!alone) {
            knownShards = requireNonNullElse(reader.get(Tables.SPANNING, Key.EMPTY), 0L)
                    .intValue();
            shapes.load(reader);
            latches.load(reader);
            outbox.load(reader);
            departures.noted();
            inquiries.resume();
        }
    }

    /** Called each second. */
    public void tick() {
        departures.tick();
    }

    public SpanningTransaction begin(Transaction transaction, Hand hand) {
        return new SpanningTransaction(this, transaction, hand);
    }

    public Coordinator coordinator() {
        return coordinator;
    }

    public Outbox outbox() {
        return outbox;
    }

    public int shard() {
        return self;
    }

    public boolean isAlone() {
        return alone;
    }

    /** With those that a node's map may lack. */
    public int shardCount() {
        return Math.max(Math.max(self, knownShards), line.shardCount());
    }

    /** Goes with whatever lets another shard depend on this one. */
    void join(Transaction transaction, int other) {
        knownShards = Math.max(knownShards, other);
        Long stored = transaction.get(Tables.SPANNING, Key.EMPTY);
        if (stored == null || stored < shardCount()) {
            fence(transaction);
        }
    }

    /** A write, so that the transaction's answer follows the commit of all that this leader has decided. */
    void fence(Transaction transaction) {
        alone = false;
        transaction.put(Tables.SPANNING, Key.EMPTY, (long) shardCount());
    }

    void reshaped(long directory) {
        shapes.reshaped(directory);
        onReshape.run();
    }

    void forgetDerived() {
        onReshape.run();
    }

    void lock(long ticket, Intent intent) {
        latches.hold(ticket, intent);
        voidShapes(intent);
        inquiries.resume();
    }

    void unlock(Intent intent) {
        latches.release(intent);
        voidShapes(intent);
    }

    private void voidShapes(Intent intent) {
        for (Latch latch : intent.getLatchesList()) {
            if (latch.getReshapes()) {
                reshaped(Rows.subjectOf(Rows.keyOf(latch.getRow())));
            }
        }
    }
}
