package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.LOCK;
import static io.cairn.metadata.stored.Unit.Grip.PEEK;
import static io.cairn.metadata.stored.Unit.Grip.RESHAPE;
import static io.cairn.protocol.wire.ErrorCode.EAGAIN;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.state.Unfilled;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Fetch;
import io.cairn.metadata.stored.Fetched;
import io.cairn.metadata.stored.Filling;
import io.cairn.metadata.stored.Intent;
import io.cairn.metadata.stored.Latch;
import io.cairn.metadata.stored.Party;
import io.cairn.metadata.stored.PeerReply;
import io.cairn.metadata.stored.RowValue;
import io.cairn.metadata.stored.ShardSet;
import io.cairn.metadata.stored.Unit;
import io.cairn.protocol.map.Births;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives a coordinator the copies, peeks and locks that it asks for. It recalls what a request made here would. */
final class Lending {
    private static final int MAX_PARTIES = 16_384;
    private static final int MAX_PAGE = 8192;

    /** A page, and a reply, takes no more once it has this much. */
    private static final int FULL_BYTES = 2 << 20;

    private final SpanningTransaction span;
    private final Links links;
    private final LocalRows local;
    private final Hand hand;
    private final Guard guard;
    private final Custody custody;
    private final Fetch fetch;
    private final Set<Latch> latched = new LinkedHashSet<>();

    Lending(SpanningTransaction span, Guard guard, Custody custody, Fetch fetch) {
        this.span = span;
        this.links = span.links;
        this.local = span.sites.local;
        this.hand = span.sites.hand;
        this.guard = guard;
        this.custody = custody;
        this.fetch = fetch;
    }

    void answer(PeerReply.Builder reply) throws Refusal {
        Party party = fetch.getParty();
        hand.served = party;
        hand.servesHolder = fetch.getHolding();
        Latches.Grant grant = links.latches.of(party);
        if (links.latches.hasEnded(party)
                || (fetch.getTicket() != 0 && (grant == null || grant.ticket() != fetch.getTicket()))) {
            throw Refusal.of(EAGAIN, "the transaction has ended");
        }
        links.join(span.stored, party.getShard());
        long bytes = 0;
        for (int i = 0; i < fetch.getUnitsCount() && bytes < FULL_BYTES; i++) {
            try {
                Fetched fetched = lend(fetch.getUnits(i)).build();
                reply.addFetched(fetched);
                bytes += fetched.getSerializedSize();
            } catch (Detour.Locked locked) {
                if (i == 0 || !latched.isEmpty() || fetch.getUnits(i).getGrip() != PEEK) {
                    throw locked;
                }
                break; // Many inodes may never be free all at once.
            }
        }
        if (!latched.isEmpty()) {
            reply.setTicket(record(grant));
        }
    }

    /** The ticket is fresh, so a late copy of the request cannot revive one whose writes have been applied. */
    private long record(Latches.@Nullable Grant grant) throws Refusal {
        if (!custody.admits(fetch.getParty().getShard())) {
            throw Refusal.of(EAGAIN, "a snapshot from before the shard was added is still being copied");
        }
        if (grant == null && links.latches.count() >= MAX_PARTIES) {
            throw Refusal.overloaded();
        }
        long ticket = grant == null ? links.ids.next(span.stored) : grant.ticket();
        if (grant != null) {
            latched.addAll(grant.intent().getLatchesList());
        }
        Intent intent = Intent.newBuilder()
                .setParty(fetch.getParty())
                .addAllLatches(latched)
                .build();
        span.stored.put(Tables.INTENTS, Key.of(ticket), intent);
        span.onSealed(() -> links.lock(ticket, intent));
        return ticket;
    }

    private Fetched.Builder lend(Unit unit) throws Refusal {
        return switch (unit.getWhatCase()) {
            case INODE -> inode(unit.getInode(), unit);
            case ROW ->
                unit.getRow().getTable() == Tables.ENTRIES.id()
                        ? name(Rows.keyOf(unit.getRow()), unit)
                        : row(Tables.byId(unit.getRow().getTable()), Rows.keyOf(unit.getRow()), unit.getGrip());
            case PAGE -> page(Tables.byId(unit.getPage().getTable()), unit.getPage(), unit.getGrip());
            case WHAT_NOT_SET -> throw Participant.unknown();
        };
    }

    private Fetched.Builder inode(long number, Unit unit) throws Refusal {
        Inode inode = new Tree(local).find(number);
        if (inode != null) {
            return present(inode, unit);
        }
        Fetched.Builder absent = Fetched.newBuilder().setElsewhere(leadTo(number));
        if (unit.getGrip() != PEEK && unit.getExact()) {
            if (unit.getGrip() == RESHAPE) {
                // A directory may arrive with its names. Whoever has locked one here has been told that it is absent.
                span.requireUnlocked(Tables.ENTRIES, number);
            }
            latch(Tables.LOCATORS, Key.of(number), Latch.newBuilder().setReshapes(unit.getGrip() == RESHAPE));
            absent.setGrip(unit.getGrip());
        }
        return absent;
    }

    private int leadTo(long number) {
        int birth = Births.shardOf(number);
        if (birth != links.self) {
            return local.get(Tables.DEPARTED, Key.of(number)) == null ? birth : 0;
        }
        Long forward = local.get(Tables.FORWARDS, Key.of(number));
        return forward == null ? 0 : forward.intValue();
    }

    private Fetched.Builder present(Inode inode, Unit unit) throws Refusal {
        long number = inode.number();
        custody.requireVisible(number);
        Key key = inode.place().key();
        boolean reshapes = inode.isDirectory() && unit.getGrip() == RESHAPE && unit.getExact();
        if (reshapes) {
            local.reshape(List.of(number));
        } else if (inode.isDirectory() && !links.latches.isReshaping(number)) {
            if (!fetch.getPassesOwned()) {
                guard.passed(inode);
            }
            share(number);
            if (!unit.getExact()) {
                return Fetched.newBuilder()
                        .setIsShape(true)
                        .addRows(Rows.encode(Tables.ENTRIES, key, Shapes.of(inode.stored())));
            }
        }
        local.requireFree(number);
        if (unit.getGrip() == PEEK) {
            guard.observe(inode);
        } else {
            awaitTurn(inode.place().directory());
            guard.change(inode);
            latch(
                    Tables.LOCATORS,
                    Key.of(number),
                    Latch.newBuilder().setReshapes(reshapes).setKeepsShape(inode.isDirectory() && !reshapes));
        }
        return Fetched.newBuilder().setGrip(unit.getGrip()).addRows(Rows.encode(Tables.ENTRIES, key, inode.stored()));
    }

    private void share(long directory) {
        links.latches.requireUnbarred(directory, hand);
        Key key = Key.of(directory);
        ShardSet sharers = requireNonNullElse(span.stored.get(Tables.SHARERS, key), ShardSet.getDefaultInstance());
        int asker = fetch.getParty().getShard();
        if (!sharers.getShardsList().contains(asker)) {
            span.stored.put(
                    Tables.SHARERS, key, sharers.toBuilder().addShards(asker).build());
        }
    }

    private Fetched.Builder name(Key key, Unit unit) throws Refusal {
        Place place = Rows.placeOf(key);
        Tree tree = new Tree(local);
        EntryRecord row = local.get(Tables.ENTRIES, key);
        if (row == null && !tree.isFilled(place)) {
            throw new Unfilled(place);
        }
        Fetched.Builder fetched = Fetched.newBuilder();
        if (row != null && row.hasAttributes()) {
            fetched = present(new Inode(place, row), unit);
        } else if (row != null) {
            fetched.addRows(Rows.encode(Tables.ENTRIES, key, row));
        }
        boolean isPassed = !unit.getExact()
                && (fetched.getIsShape() || (row != null && row.getStub().getIsDirectory()));
        Inode directory = isPassed ? null : tree.find(place.directory());
        if (directory != null) {
            guard.passed(directory);
        }
        if (unit.getGrip() != PEEK && !isPassed) {
            awaitTurn(place.directory());
            latch(Tables.ENTRIES, key, Latch.newBuilder());
            fetched.setGrip(unit.getGrip());
            if (directory != null && !directory.stored().hasPartition()) {
                fetched.setDirectory(present(
                        directory,
                        Want.inode(links.self, place.directory(), LOCK).unit()));
            }
        } else if (row == null && directory != null) {
            guard.observe(directory);
        }
        return fetched;
    }

    private <V> Fetched.Builder row(Table<V> table, Key key, Unit.Grip grip) {
        V value = local.get(table, key);
        if (grip != PEEK) {
            latch(table, key, Latch.newBuilder());
        }
        Fetched.Builder fetched = Fetched.newBuilder().setGrip(grip);
        return value == null ? fetched : fetched.addRows(Rows.encode(table, key, value));
    }

    private <V> Fetched.Builder page(Table<V> table, Unit.Page page, Unit.Grip grip) throws Refusal {
        Key prefix = Key.of(page.getPrefix());
        Key after = page.getAfter().isEmpty() ? null : Key.of(page.getAfter().toByteArray());
        int limit = Math.clamp(page.getLimit(), 1, MAX_PAGE);
        if (grip != PEEK) {
            span.requireUnlocked(table, page.getPrefix());
            latch(table, prefix, Latch.newBuilder());
        }
        List<Row<V>> rows = local.scan(table, prefix, after, limit);
        Fetched.Builder fetched = Fetched.newBuilder().setGrip(grip);
        long bytes = 0;
        for (int i = 0; i < rows.size() && bytes < FULL_BYTES; i++) {
            RowValue row = Rows.encode(table, rows.get(i).key(), rows.get(i).value());
            fetched.addRows(row);
            bytes += row.getSerializedSize();
        }
        if (table.id() == Tables.ENTRIES.id() && grip == PEEK) {
            observe(page.getPrefix(), Rows.cast(rows), rows.size() == limit);
        }
        return fetched.setMore(rows.size() == limit || fetched.getRowsCount() < rows.size());
    }

    private void observe(long number, List<Row<EntryRecord>> rows, boolean isFull) throws Refusal {
        Filling filling = local.get(Tables.UNFILLED, Key.of(number));
        if (filling != null && !(isFull && Tree.hasPassed(filling, Tree.nameOf(rows.getLast())))) {
            throw new Unfilled(new Place(number, ByteString.EMPTY));
        }
        Inode directory = new Tree(local).find(number);
        if (directory != null) {
            guard.observe(directory);
        }
        for (Row<EntryRecord> row : rows) {
            if (row.value().hasAttributes()) {
                Inode inode = new Inode(Rows.placeOf(row.key()), row.value());
                custody.requireVisible(inode.number());
                local.requireFree(inode.number());
                guard.observe(inode);
            }
        }
    }

    private void awaitTurn(long directory) throws Refusal {
        OptionalLong turn = links.latches.turns.endOf(directory);
        if (turn.isPresent() && fetch.getTicket() == 0) {
            guard.waitOn(directory, turn.getAsLong());
        }
    }

    private void latch(Table<?> table, Key key, Latch.Builder latch) {
        links.latches.requireRow(table, key, true, hand.served);
        latched.add(latch.setRow(Rows.key(table, key)).build());
    }
}
