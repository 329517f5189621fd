package io.cairn.metadata.snapshot;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Partitions;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.CloneAll;
import io.cairn.metadata.stored.Cloned;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Filling;
import io.cairn.metadata.stored.Incomplete;
import io.cairn.metadata.stored.Mirror;
import io.cairn.metadata.stored.Question;
import io.cairn.metadata.stored.Stub;
import io.cairn.protocol.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies this shard's inodes for the shards that fill their names. What it has done stays on record until the snapshot is
 * filled everywhere, so that a question may be repeated, and so that a file's further names find its copy.
 */
public final class RemoteCloning {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteCloning.class);
    private static final int FULL_BYTES = Transaction.MAX_BYTES / 8;
    private static final int NAMES_AT_ONCE = 16;

    private final SpanningTransaction span;
    private final Transaction local;
    private final Tree tree;
    private final Copies copies;
    private final Cloner cloner;

    RemoteCloning(SpanningTransaction span, Copies copies, Cloner cloner) {
        this.span = span;
        this.local = span.local();
        this.tree = new Tree(local);
        this.copies = copies;
        this.cloner = cloner;
    }

    /** As many as one transaction takes, and at least one. */
    public List<Cloned> cloneSome(CloneAll request) throws Refusal {
        long snapshot = requireWatched(request.getFilling());
        List<Cloned> clones = new ArrayList<>();
        for (CloneAll.One one : request.getEntriesList()) {
            Place place = new Place(request.getDirectory(), one.getName());
            Key key = Key.of(snapshot).and(place.toBytes());
            Cloned cloned = local.get(Tables.CLONED, key);
            if (cloned == null) {
                cloned = clone(request, one.getSource(), place);
                local.put(Tables.CLONED, key, cloned);
            }
            clones.add(cloned);
            if (span.writtenBytes() >= FULL_BYTES) {
                break;
            }
        }
        return clones;
    }

    public void mirror(Mirror mirror) throws Refusal {
        Key key = Key.of(requireWatched(mirror.getFilling()), mirror.getCopy());
        if (local.get(Tables.CLONED, key) == null) {
            local.put(Tables.CLONED, key, Cloned.getDefaultInstance());
            cloner.leaveUnfilled(mirror.getCopy(), mirror.getFilling());
        }
    }

    /** Takes a step in finishing a copy, and returns whether more are left. */
    public boolean complete(long copy) throws Refusal {
        Incomplete incomplete = local.get(Tables.INCOMPLETE, Key.of(copy));
        if (incomplete == null) {
            return false;
        }
        if (incomplete.hasMirror()) {
            Mirror.Builder mirror = Mirror.newBuilder().setCopy(copy).setFilling(incomplete.getMirror());
            for (int shard : Partitions.holders(incomplete.getMirror().getPartition())) {
                if (shard != span.shard()) {
                    Questions.ask(span, shard, Question.newBuilder().setMirror(mirror));
                }
            }
        } else if (takeFurtherNames(copy, incomplete)) {
            return true;
        }
        local.delete(Tables.INCOMPLETE, Key.of(copy));
        return false;
    }

    /** The source's names stay as they were until they have all been taken. */
    private boolean takeFurtherNames(long copy, Incomplete incomplete) throws Refusal {
        Inode source = tree.find(incomplete.getSource());
        if (source == null) {
            return false;
        }
        Place after = incomplete.getAfter().isEmpty()
                ? null
                : Place.fromBytes(incomplete.getAfter().toByteArray());
        List<Place> names = tree.aliases(source.number(), after, NAMES_AT_ONCE);
        Clearance clearance = clearance();
        clearance.requireName(source.place());
        names.forEach(clearance::requireName);
        if (names.size() == NAMES_AT_ONCE) {
            ByteString last = ByteString.copyFrom(names.getLast().toBytes());
            local.put(
                    Tables.INCOMPLETE,
                    Key.of(copy),
                    incomplete.toBuilder().setAfter(last).build());
        }
        return names.size() == NAMES_AT_ONCE;
    }

    private Cloned clone(CloneAll request, long number, Place place) throws Refusal {
        Filling filling = request.getFilling();
        Inode source = tree.find(number);
        if (source == null) {
            LOG.error("A snapshot goes without a file: the record of inode {} is missing", number);
            return Cloned.getDefaultInstance();
        }
        cloner.await(source.stored());
        boolean isFirstName = source.place().equals(new Place(filling.getSource(), place.name()));
        Key ofSource = Key.of(filling.getSnapshot(), number);
        Cloned known = local.get(Tables.CLONED, ofSource);
        if (known != null) {
            cloner.addName(tree.referenced(known.getEntry().getAliasOf()), place);
            return known;
        }
        if (!isFirstName) {
            // The totals that are copied count the file at its first name, if the snapshot has that.
            clearance().requireName(source.place());
        }
        span.require(cloner.countsOf(source.stored()));
        Inode copy = cloner.cloneInto(source, place, filling, isFirstName);
        if (Lineage.hasSeveralNames(source)) {
            local.put(Tables.CLONED, ofSource, entry(EntryRecord.newBuilder().setAliasOf(copy.number())));
            cloner.leaveIncomplete(
                    filling.getSnapshot(),
                    copy.number(),
                    Incomplete.newBuilder().setSource(number));
        }
        Stub.Builder stub =
                Stub.newBuilder().setInode(copy.number()).setShard(span.shard()).setIsDirectory(copy.isDirectory());
        return request.getAsker() == span.shard()
                ? Cloned.getDefaultInstance()
                : entry(EntryRecord.newBuilder().setStub(stub));
    }

    private long requireWatched(Filling filling) throws Refusal {
        long snapshot = filling.getSnapshot();
        if (!copies.watchlist().has(snapshot)) {
            throw Refusal.of(ErrorCode.ESTALE, "the snapshot has been filled");
        }
        span.onSealed(() -> copies.start(snapshot));
        return snapshot;
    }

    private Clearance clearance() {
        return Clearance.afresh(span, copies.watchlist(), Clearance.PASSES_ALL);
    }

    private static Cloned entry(EntryRecord.Builder entry) {
        return Cloned.newBuilder().setEntry(entry).build();
    }
}
