package io.cairn.metadata.operation;

import static io.cairn.protocol.wire.ErrorCode.EEXIST;
import static io.cairn.protocol.wire.ErrorCode.ENOENT;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.Modes;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.access.Slot;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Need;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.snapshot.Watchlist;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.Cut;
import io.cairn.metadata.stored.Question;
import io.cairn.metadata.stored.Unnamed;
import io.cairn.metadata.tree.Renaming;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.MakeSnapshot;
import io.cairn.protocol.wire.RequestId;
import java.time.Duration;

/** Decides who may take a snapshot, and makes its cut. The copy keeps every owner and mode, but for those of its top. */
final class Snapshotting {
    private static final long ROOM_POLL = Duration.ofMillis(50).toNanos();

    private static final int GROUP_BITS = 0070;
    private static final int OTHER_BITS = 0007;

    private final Scope scope;
    private final RequestId id;
    private final Tree tree;
    private final Caller caller;

    Snapshotting(Scope scope, RequestId id) {
        this.id = id;
        this.scope = scope;
        this.tree = scope.tree();
        this.caller = scope.caller();
    }

    Inode take(MakeSnapshot request) throws Refusal {
        PathWalk paths = scope.paths();
        Inode source = paths.find(request.getSource(), true);
        Slot slot = paths.lastOf(request.getLocation());
        if (paths.lookUp(slot) != null) {
            throw Refusal.of(EEXIST);
        }
        if (!source.isDirectory()) {
            Renaming.requireNoSlash(slot);
        }
        if (source.place().isOrphan()) {
            throw Refusal.of(ENOENT, "the file has been deleted");
        }
        caller.requireSnapshotOf(source);
        caller.requireAdd(slot.directory());

        Books books = scope.books();
        Guard guard = scope.guard();
        SpanningTransaction span = scope.span();
        if (!books.copies().hasRoom(span.isAlone())) {
            guard.waitOn(source.number(), books.nanoClock().getAsLong() + ROOM_POLL);
        }
        // The directory's caches may take a while to empty, and the tree's writers need not wait for that.
        guard.require(Need.CHANGE, slot.directory());
        if (!span.isAlone()) {
            return takeAmongShards(source, slot, request.getReadOnly());
        }
        books.cuts().requireAtRest(scope.transaction(), guard, source);

        scope.ledger().requireSettled();
        Inode top = books.copies().begin(scope.transaction(), source, slot.place(), request.getReadOnly());
        return scope.editor().add(slot.directory(), top.with(shielded(top, source, slot.directory())));
    }

    /** The copy is born in the shard of its source. A file needs no other shard to be at rest. */
    private Inode takeAmongShards(Inode source, Slot slot, boolean readOnly) throws Refusal {
        Books books = scope.books();
        SpanningTransaction span = scope.span();
        span.requireHere(source);
        if (!source.isDirectory()) {
            books.cuts().requireAtRest(scope.transaction(), scope.guard(), source);
        }
        long snapshot = source.isDirectory() ? cut(source) : books.ids().next(span);
        Inode copy = books.copies().begin(span, snapshot, source, slot.place(), readOnly);
        Inode top = copy.with(shielded(copy, source, slot.directory()));
        if (!source.isDirectory() || !tree.isWithin(slot.directory(), source)) {
            span.onSealed(() -> books.copies().watchlist().release(snapshot));
            return scope.editor().add(slot.directory(), top);
        }
        // It must first take the directories on the way as they are without it, wherever they lie.
        scope.ledger().foreseeArrival(top);
        Unnamed unnamed = Unnamed.newBuilder()
                .setSource(source.number())
                .setPlace(ByteString.copyFrom(slot.place().toBytes()))
                .setTop(top.stored())
                .build();
        span.put(Tables.UNNAMED, Key.EMPTY, unnamed);
        span.onSealed(books.copies().watchlist()::keepUntilNamed);
        return top.with(top.attributes().toBuilder().setVersion(top.attributes().getVersion() + 1));
    }

    /** Gives the snapshot's number, with the tree at rest in all shards and its totals exact. */
    private long cut(Inode source) throws Refusal {
        Cut.Builder cut = Cut.newBuilder()
                .setTop(source.number())
                .setRequest(id.toBuilder().clearConfirmedBelow());
        Watchlist watchlist = scope.books().copies().watchlist();
        for (int round = 0; ; round++) {
            long snapshot = Questions.askSelf(
                            scope.span(), Question.newBuilder().setRound(round).setCut(cut))
                    .getSnapshot();
            if (watchlist.holds(snapshot)) {
                return snapshot;
            }
        }
    }

    /** The copy leaves behind the directories above its source, so its top must keep out whoever those did. */
    private Attributes.Builder shielded(Inode top, Inode source, Inode destination) throws Refusal {
        Attributes.Builder attributes = top.attributes().toBuilder();
        for (Inode above = tree.parentOf(source); !tree.isWithin(destination, above); above = tree.parentOf(above)) {
            if (!Modes.has(above.mode(), Modes.GROUP_EXECUTE | Modes.OTHER_EXECUTE)) {
                shield(attributes, above.attributes());
            }
        }
        return attributes;
    }

    private void shield(Attributes.Builder top, Attributes closed) {
        boolean admitsGroup = closed.getGid() == top.getGid() && Modes.has(closed.getMode(), Modes.GROUP_EXECUTE);
        top.setMode(top.getMode() & ~(admitsGroup ? OTHER_BITS : GROUP_BITS | OTHER_BITS));
        // An owner can change any mode. One who takes the snapshot has come through the directory.
        if (closed.getUid() != top.getUid() && caller.identity().getUid() != top.getUid()) {
            top.setUid(caller.identity().getUid()).setMode(top.getMode() & ~Modes.SETUID);
        }
    }
}
