package io.cairn.metadata;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Ids;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** What a leader keeps from one request to the next. It is made anew for each term. */
record Books(Ids ids, ChoreQueue chores, Reservations reservations, Sessions sessions, InstantSource wallClock) {
    static Books open(MetadataShard.Settings settings) {
        Ids ids = new Ids(settings.id());
        ChoreQueue chores = new ChoreQueue(ids, settings.nanoClock());
        Reservations reservations = new Reservations(ids, chores);
        Sessions sessions = new Sessions(ids, reservations, settings.nanoClock());
        return new Books(ids, chores, reservations, sessions, settings.wallClock());
    }

    TreeEditor editor(Transaction transaction, Changes changes) {
        return new TreeEditor(
                transaction, chores, changes, ChronoUnit.NANOS.between(Instant.EPOCH, wallClock.instant()));
    }
}
