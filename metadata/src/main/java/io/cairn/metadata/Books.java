package io.cairn.metadata;

import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Capabilities;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Waiters;
import io.cairn.metadata.snapshot.Copies;
import io.cairn.metadata.snapshot.Cuts;
import io.cairn.metadata.space.Space;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.trash.Shortage;
import io.cairn.metadata.trash.Trash;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** What a leader keeps from one request to the next. It is made anew for each term. */
record Books(
        Ids ids,
        ChoreQueue chores,
        Reservations reservations,
        Sessions sessions,
        Capabilities capabilities,
        Orphans orphans,
        Space space,
        Trash trash,
        Shortage shortage,
        Copies copies,
        Cuts cuts,
        InstantSource wallClock,
        LongSupplier nanoClock) {

    static Books open(MetadataShard.Settings settings, long term, Waiters waiters, LongConsumer onRecall) {
        LongSupplier nanoClock = settings.nanoClock();
        Ids ids = new Ids(settings.id());
        ChoreQueue chores = new ChoreQueue(ids, nanoClock);
        Reservations reservations = new Reservations(ids, chores);
        Sessions sessions = new Sessions(ids, reservations, nanoClock);
        Capabilities capabilities = new Capabilities(term, nanoClock, sessions, waiters, onRecall);
        Orphans orphans = new Orphans(capabilities);
        return new Books(
                ids,
                chores,
                reservations,
                sessions,
                capabilities,
                orphans,
                new Space(nanoClock),
                new Trash(ids, nanoClock),
                new Shortage(nanoClock),
                new Copies(ids, chores::purge),
                new Cuts(capabilities.leases(), nanoClock),
                settings.wallClock(),
                nanoClock);
    }

    void load(Reader reader) {
        sessions.load(reader);
        capabilities.leases().load(reader);
        orphans.load(reader);
        space.load(reader);
        trash.load(reader);
        copies.load(reader);
    }

    TreeEditor editor(Transaction transaction, Guard guard, Changes changes) {
        long now = ChronoUnit.NANOS.between(Instant.EPOCH, wallClock.instant());
        return new TreeEditor(transaction, this, guard, changes, now);
    }
}
