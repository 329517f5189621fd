package io.cairn.metadata.snapshot;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.state.Unfilled;
import io.cairn.metadata.stored.Clear;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Question;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Ends a try unless every snapshot has taken a name or an inode, in whichever shards lie on the way to it. The way is
 * followed up to this shard's border, and the next shard is asked about the rest.
 */
public final class Clearance {
    /** For the filling itself, which changes nothing that a cut could see. */
    public static final long PASSES_ALL = -1;

    private final SpanningTransaction span;
    private final SpanningTransaction before;
    private final Reader rows;
    private final Watchlist watchlist;
    private final long pass;
    private final boolean remembers;

    private Clearance(SpanningTransaction span, Watchlist watchlist, long pass, boolean remembers) {
        this.span = span;
        this.before = span.fresh();
        this.rows = before.local();
        this.watchlist = watchlist;
        this.pass = pass;
        this.remembers = remembers;
    }

    static Clearance forOwnChanges(SpanningTransaction span, Watchlist watchlist) {
        return new Clearance(span, watchlist, 0, true);
    }

    /** It uses nothing that this shard remembers, since that may be older than the last cut which the asker knows. */
    public static Clearance afresh(SpanningTransaction span, Watchlist watchlist, long pass) {
        return new Clearance(span, watchlist, pass, false);
    }

    /** For a copy that is about to be read. */
    public static void requireComplete(SpanningTransaction span, long inode) {
        if (span.local().get(Tables.INCOMPLETE, Key.of(inode)) != null) {
            Questions.askSelf(span, Question.newBuilder().setComplete(inode));
        }
    }

    public void require(Clear clear) {
        if (clear.hasInode()) {
            requireInode(clear.getInode());
        } else {
            requireName(Place.fromBytes(clear.getPlace().toByteArray()));
        }
    }

    /** For a row of the entries that is about to be written. */
    void requireEntry(Key key) {
        EntryRecord entry = before.get(Tables.ENTRIES, key);
        if (entry != null && entry.hasAttributes()) {
            requireInode(entry.getAttributes().getInode());
        } else {
            requireName(Place.fromBytes(key.bytesFrom(0)));
        }
    }

    /** With all its names. */
    public void requireInode(long number) {
        Place first = rows.get(Tables.LOCATORS, Key.of(number));
        if (first == null) {
            askAbout(number);
            return;
        }
        requireUnheld(number);
        requireName(first);
        requireMirrored(number);
        new Tree(rows).aliases(number).forEach(this::requireName);
    }

    public void requireName(Place place) {
        Deque<Place> way = new ArrayDeque<>();
        Place step = place;
        while (step != null && step.directory() > 0 && isOurs(step)) {
            requireUnheld(step.directory());
            way.push(step);
            Place above = rows.get(Tables.LOCATORS, Key.of(step.directory()));
            if (above == null) {
                askAbout(step.directory());
            }
            step = above;
        }
        way.forEach(this::requireTaken);
    }

    /** If it is not, its shard has been asked. A directory that is new has nothing to take. */
    private boolean isOurs(Place place) {
        if (before.shardOfInode(place.directory()) == 0) {
            return false;
        }
        int shard = before.shardOfName(place);
        if (shard != span.shard()) {
            ask(shard, Clear.newBuilder().setPlace(ByteString.copyFrom(place.toBytes())));
        }
        return shard == span.shard();
    }

    private void requireTaken(Place place) {
        requireMirrored(place.directory());
        Tree tree = new Tree(rows);
        if (!tree.isFilled(place)) {
            throw new Unfilled(place);
        }
        for (long copy : new Lineage(rows).copiesOf(place.directory())) {
            Place there = new Place(copy, place.name());
            if (!tree.isFilled(there)) {
                throw new Unfilled(there);
            }
        }
    }

    /** The slices of a split directory must know of its copies before any of them changes. */
    private void requireMirrored(long directory) {
        new Lineage(rows).copiesOf(directory).forEach(copy -> requireComplete(span, copy));
    }

    private void requireUnheld(long inode) {
        Watchlist.Hold hold = watchlist.hold();
        if (hold != null && hold.top() == inode && pass != hold.snapshot() && pass != PASSES_ALL) {
            Questions.askSelf(span, Question.newBuilder().setAwaitRelease(hold.snapshot()));
        }
    }

    private void askAbout(long inode) {
        int shard = before.shardOfInode(inode);
        if (shard != 0) {
            ask(shard, Clear.newBuilder().setInode(inode));
        }
    }

    private void ask(int shard, Clear.Builder what) {
        Clear clear = what.setPass(pass).build();
        if (!remembers || !watchlist.isCleared(clear)) {
            Questions.ask(
                    span,
                    shard,
                    Question.newBuilder().setRound(watchlist.cuts()).setClear(clear));
        }
        if (remembers) {
            watchlist.noteCleared(clear);
        }
    }
}
