package io.cairn.metadata.scope;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Capabilities;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Waiters;
import io.cairn.metadata.consult.Mail;
import io.cairn.metadata.content.ChoreQueue;
import io.cairn.metadata.content.Reservations;
import io.cairn.metadata.move.Popularity;
import io.cairn.metadata.relayout.RelayoutNotes;
import io.cairn.metadata.session.Sessions;
import io.cairn.metadata.snapshot.Copies;
import io.cairn.metadata.snapshot.Cuts;
import io.cairn.metadata.space.Ledger;
import io.cairn.metadata.space.Space;
import io.cairn.metadata.span.Line;
import io.cairn.metadata.span.Links;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.trash.Shortage;
import io.cairn.metadata.trash.Trash;
import io.cairn.metadata.tree.Changes;
import io.cairn.metadata.tree.Disposal;
import io.cairn.metadata.tree.Orphans;
import io.cairn.metadata.tree.TreeEditor;
import io.cairn.protocol.token.Tokens;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** What a leader keeps from one request to the next. It is made anew for each term. */
public record Books(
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
        Links links,
        Popularity popularity,
        Mail mail,
        RelayoutNotes relayoutNotes,
        Tokens tokens,
        InstantSource wallClock,
        LongSupplier nanoClock) {

    public static Books open(
            int shard,
            long term,
            Line line,
            Waiters waiters,
            LongConsumer onRecall,
            Tokens tokens,
            InstantSource wallClock,
            LongSupplier nanoClock) {
        Ids ids = new Ids(shard);
        ChoreQueue chores = new ChoreQueue(ids, nanoClock);
        Reservations reservations = new Reservations(ids, chores);
        Sessions sessions = new Sessions(ids, reservations, nanoClock);
        Capabilities capabilities = new Capabilities(term, nanoClock, sessions, waiters, onRecall);
        Orphans orphans = new Orphans(capabilities);
        Space space = new Space(nanoClock);
        Links links = new Links(shard, term, ids, line, waiters, wallClock, nanoClock, space::forgetRules);
        return new Books(
                ids,
                chores,
                reservations,
                sessions,
                capabilities,
                orphans,
                space,
                new Trash(ids, nanoClock),
                new Shortage(nanoClock),
                new Copies(ids, chores::purge, nanoClock),
                new Cuts(capabilities.leases(), nanoClock),
                links,
                new Popularity(nanoClock),
                new Mail(ids),
                new RelayoutNotes(nanoClock),
                tokens,
                wallClock,
                nanoClock);
    }

    public void load(Reader reader) {
        sessions.load(reader);
        capabilities.leases().load(reader);
        orphans.load(reader);
        space.load(reader);
        trash.load(reader);
        copies.load(reader);
        links.load(reader);
    }

    /** Takes note of a row that another shard's transaction has written here. */
    void absorb(Table<?> table, Key key, boolean present) {
        if (present && table.id() == Tables.ENTRIES.id() && key.longAt(0) == Place.ORPHANAGE) {
            orphans.reviewSoon(key.longAt(Long.BYTES));
        }
    }

    public TreeEditor editor(Transaction transaction, SpanningTransaction span, Guard guard, Changes changes) {
        long now = ChronoUnit.NANOS.between(Instant.EPOCH, wallClock.instant());
        Ledger ledger = new Ledger(transaction, span, space, changes.demands());
        Disposal disposal = new Disposal(transaction, span, guard, ledger, trash, orphans, chores);
        return new TreeEditor(transaction, guard, changes, ledger, disposal, cuts.doors(), changes.timeOr(now));
    }
}
