package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.LOCK;
import static io.cairn.metadata.stored.Unit.Grip.PEEK;
import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Residence;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Unit;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Referral;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One try's view of the whole tree. A row that another shard has is read from the hand, and written once it is locked;
 * otherwise the try ends with a {@link Detour}. A directory that is known only by a copy reads with all its counters zero.
 */
public final class SpanningTransaction implements Transaction, Residence {
    final Links links;
    final Sites sites;
    final Transaction stored;

    private final boolean alone;

    /** Made when it is first needed, which in a shard that is alone it is not. */
    private @Nullable WholeTree tree;

    SpanningTransaction(Links links, Transaction stored, Hand hand) {
        this.links = links;
        this.stored = stored;
        this.alone = links.isAlone();
        this.sites = new Sites(links, stored, hand);
    }

    @Override
    public <V> @Nullable V get(Table<V> table, Key key) {
        return alone ? stored.get(table, key) : tree().get(table, key);
    }

    /** Without a prefix of 8 bytes, it gives the shard's own rows as they are stored. */
    @Override
    public <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit) {
        return alone || prefix.length() != Long.BYTES
                ? stored.scan(table, prefix, after, limit)
                : tree().scan(table, prefix, after, limit);
    }

    @Override
    public <V> void put(Table<V> table, Key key, V value) {
        if (alone) {
            stored.put(table, key, value);
        } else {
            tree().put(table, key, value);
        }
        // Whoever asks all shards must come to those that have slices, even if nothing was written to them.
        if (value instanceof EntryRecord entry && entry.hasPartition()) {
            links.join(stored, Collections.max(entry.getPartition().getSlicesList()));
        }
    }

    @Override
    public void delete(Table<?> table, Key key) {
        if (alone) {
            stored.delete(table, key);
        } else {
            tree().delete(table, key);
        }
    }

    @Override
    public long writtenBytes() {
        long bytes = stored.writtenBytes();
        for (RemoteRows rows : sites.remote.values()) {
            bytes += rows.writtenBytes();
        }
        return bytes;
    }

    @Override
    public void discardWrites() {
        sites.local.discardWrites();
        sites.remote.values().forEach(RemoteRows::discardWrites);
        if (tree != null) {
            tree.entries.discardWrites();
        }
    }

    @Override
    public boolean isHere(Inode inode) {
        return !hasShownForeign() || shownFrom(inode.number()) == 0;
    }

    @Override
    public void requireHere(Inode inode) throws Refusal {
        if (!isHere(inode)) {
            throw elsewhere(shownFrom(inode.number()));
        }
    }

    @Override
    public void requireExact(Inode inode) {
        if (alone || !inode.isDirectory()) {
            return;
        }
        long number = inode.number();
        if (inode.stored().hasPartition() && sites.hand.gathered.add(number)) {
            throw new Detour.Again();
        }
        if (isHere(inode)) {
            sites.local.requireFree(number);
        } else if (!tree().listing.hasShown(number)) {
            sites.requireGrip(requireNonNull(sites.known(number)), PEEK);
        }
    }

    /** Whether the whole tree is in this shard, and no other has ever had to do with it. */
    public boolean isAlone() {
        return alone;
    }

    public int shard() {
        return sites.self;
    }

    public int shardCount() {
        return links.shardCount();
    }

    public boolean owns(long inode) {
        return stored.get(Tables.LOCATORS, Key.of(inode)) != null;
    }

    /** The shard of an inode that this try has read, if that is another; otherwise 0. */
    public int shownFrom(long inode) {
        return tree == null ? 0 : tree.entries.served.getOrDefault(inode, 0);
    }

    public boolean hasShownForeign() {
        return tree != null && !tree.entries.served.isEmpty();
    }

    /** 0 if it does not exist. */
    public int shardOfInode(long inode) {
        if (sites.owns(inode)) {
            return sites.self;
        }
        Foreign foreign = alone ? null : sites.find(inode, 0);
        return foreign == null ? 0 : foreign.shard();
    }

    /** Without asking anybody: a shard that has the inode, or knows better where it is. 0 if it does not exist. */
    public int leadTo(long inode) {
        return sites.owns(inode) ? sites.self : alone ? 0 : sites.leadTo(inode, 0);
    }

    public int shardOfName(Place place) {
        return alone ? sites.self : tree().entries.ownerOf(place.key());
    }

    /** The shard's own rows, with their stubs. */
    public Transaction local() {
        return at(sites.self);
    }

    /** A shard's rows as they are stored. Whoever writes another's must have locked them, with {@link #require}. */
    public Transaction at(int shard) {
        if (tree != null) {
            tree.entries.forgetHolders();
        }
        return sites.at(shard);
    }

    /** The state without this try's writes, and with the same hand. */
    public SpanningTransaction fresh() {
        return new SpanningTransaction(links, links.line.begin(), sites.hand);
    }

    @Override
    public void bear(long inode) {
        sites.newborn = inode;
    }

    /** For work that is likely to write what it reads, and so saves a round of peeks. */
    public void lockOnMiss() {
        sites.onMiss = LOCK;
    }

    /** For work that the owner of a directory above may have to finish before it can give that back. */
    public void passOwned() {
        sites.hand.passesOwned = true;
    }

    /** Ends the try unless all of these are in hand. Those of this shard are passed over. */
    public void require(Collection<Want> wants) {
        sites.require(wants);
    }

    /** As {@link #require}, for inodes wherever they live. Those that do not exist are passed over. */
    public void requireInodes(Collection<Long> inodes, Unit.Grip grip) {
        List<Want> wants = alone
                ? List.of()
                : inodes.stream()
                        .distinct()
                        .map(inode -> sites.wantOf(inode, 0, grip))
                        .flatMap(Stream::ofNullable)
                        .toList();
        if (!wants.isEmpty()) {
            throw new Detour.Missing(wants, List.of());
        }
    }

    /** Ends the try if another party has locked any of the shard's own rows with the prefix, or their absence. */
    public void requireUnlocked(Table<?> table, long prefix) {
        links.latches.requireRange(table, prefix, null, null, sites.hand.served);
    }

    /** For many of the shard's own directories that are about to change, so that their copies are dropped at once. */
    public void reshape(Collection<Long> directories) {
        sites.local.reshape(directories);
    }

    /**
     * The replies of all other shards, in order, to a request that is safe to repeat. They were made after the work arrived,
     * and are kept for its tries.
     */
    public List<MetadataReply> askAll(MetadataRequest request) {
        Map<Call, MetadataReply> answers = sites.hand.answers;
        List<Call> calls = IntStream.rangeClosed(1, shardCount())
                .filter(shard -> shard != sites.self)
                .mapToObj(shard -> new Call(shard, request))
                .toList();
        List<Call> open =
                calls.stream().filter(call -> !answers.containsKey(call)).toList();
        if (!open.isEmpty()) {
            throw new Detour.Missing(List.of(), open);
        }
        return calls.stream().map(call -> requireNonNull(answers.get(call))).toList();
    }

    /** As {@link #askAll}, but all locks and peeks are given up first. The shard may be among those that are asked. */
    public List<MetadataReply> consult(List<Integer> shards, MetadataRequest request) {
        Map<Call, MetadataReply> findings = sites.hand.findings;
        List<Call> calls =
                shards.stream().map(shard -> new Call(shard, request)).toList();
        if (!findings.keySet().containsAll(calls)) {
            throw new Detour.Consult(calls);
        }
        return calls.stream().map(call -> requireNonNull(findings.get(call))).toList();
    }

    /** A binding referral. */
    public Refusal elsewhere(int shard) {
        return Refusal.elsewhere(
                Referral.newBuilder().setShard(shard).setBinding(true).build());
    }

    /** For a change to the leader's memory. It is made just before the commit, unless the try is dropped or refused. */
    public void onSealed(Runnable effect) {
        sites.local.onSealed(effect);
    }

    private WholeTree tree() {
        if (tree == null) {
            tree = new WholeTree(sites, links.departures);
        }
        return tree;
    }
}
