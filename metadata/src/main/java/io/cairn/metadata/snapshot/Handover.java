package io.cairn.metadata.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Row;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.span.Want;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Partitions;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.CloneAll;
import io.cairn.metadata.stored.Cloned;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Filling;
import io.cairn.metadata.stored.Question;
import io.cairn.protocol.wire.Attributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Fills the names of one directory where there are several shards. An inode is copied by the shard that has it, so a
 * copy is laid out as its source is. Files with several names are left to {@link RemoteCloning} wherever they live.
 */
final class Handover {
    /** Each of these may cost the try a restart. */
    private static final int MAX_DELAYS = 16;

    private static final int MAX_LOCKS = 512;

    private final SpanningTransaction span;
    private final Cloner cloner;
    private final long directory;
    private final Filling filling;
    private final Map<ByteString, Cloned> cloned = new HashMap<>();

    Handover(SpanningTransaction span, Cloner cloner, long directory, Filling filling) {
        this.span = span;
        this.cloner = cloner;
        this.directory = directory;
        this.filling = filling;
    }

    /**
     * Gets what the first of these rows of the source need from elsewhere, and says how many can now be taken.
     *
     * @param mayWait false if the try has done work that a restart would lose. Otherwise at least one row is ready.
     */
    int prepare(List<Row<EntryRecord>> rows, boolean mayWait) {
        Map<Integer, CloneAll.Builder> wanted = new TreeMap<>();
        List<Want> locks = new ArrayList<>();
        int count = 0;
        for (int delays = 0; count < rows.size() && delays < MAX_DELAYS && locks.size() < MAX_LOCKS; count++) {
            ByteString name = Tree.nameOf(rows.get(count));
            EntryRecord entry = rows.get(count).value();
            if (!isDue(name)) {
                continue;
            }
            boolean isSlow = !isPlain(entry) || cloner.mustWaitFor(entry);
            List<Want> counts = isPlain(entry) ? cloner.countsOf(entry) : List.of();
            if (!mayWait && (isSlow || !counts.isEmpty())) {
                break;
            }
            delays += isSlow ? 1 : 0;
            locks.addAll(counts);
            if (isPlain(entry)) {
                cloner.await(entry);
            } else {
                want(wanted, name, inodeOf(entry));
            }
        }
        wanted.forEach(this::ask);
        span.require(locks);
        return (int) rows.stream().limit(count).takeWhile(this::isReady).count();
    }

    /** For a row that is prepared. */
    void take(ByteString name, EntryRecord entry) {
        if (!isDue(name)) {
            return;
        }
        Place place = new Place(directory, name);
        if (isPlain(entry)) {
            cloner.cloneInto(new Inode(new Place(filling.getSource(), name), entry), place, filling);
        } else if (requireNonNull(cloned.get(name)).hasEntry()) {
            span.local().put(Tables.ENTRIES, place.key(), cloned.get(name).getEntry());
        }
    }

    /** A shard also has the records of its inodes whose names lie in other shards' slices. */
    private boolean isDue(ByteString name) {
        return (!filling.hasPartition() || Partitions.ownerOf(filling.getPartition(), name) == span.shard())
                && span.local().get(Tables.FILLED_NAMES, new Place(directory, name).key()) == null;
    }

    private boolean isReady(Row<EntryRecord> row) {
        ByteString name = Tree.nameOf(row);
        return isPlain(row.value()) || cloned.containsKey(name) || !isDue(name);
    }

    private void want(Map<Integer, CloneAll.Builder> wanted, ByteString name, long source) {
        int shard = span.shardOfInode(source);
        // That of an inode whose record is missing is asked here, and the copy goes without it.
        wanted.computeIfAbsent(
                        shard == 0 ? span.shard() : shard,
                        _ -> CloneAll.newBuilder()
                                .setFilling(filling.toBuilder().clearThrough().clearPartition())
                                .setDirectory(directory)
                                .setAsker(span.shard()))
                .addEntries(CloneAll.One.newBuilder().setSource(source).setName(name));
    }

    private void ask(int shard, CloneAll.Builder request) {
        List<Cloned> clones = Questions.ask(span, shard, Question.newBuilder().setClone(request))
                .getClonesList();
        for (int i = 0; i < clones.size(); i++) {
            cloned.put(request.getEntries(i).getName(), clones.get(i));
        }
    }

    private static boolean isPlain(EntryRecord entry) {
        return entry.hasAttributes()
                && (entry.getAttributes().getType() == Attributes.Type.DIRECTORY
                        || entry.getAttributes().getLinks() <= 1);
    }

    private static long inodeOf(EntryRecord entry) {
        if (entry.hasStub()) {
            return entry.getStub().getInode();
        }
        return entry.hasAliasOf() ? entry.getAliasOf() : entry.getAttributes().getInode();
    }
}
