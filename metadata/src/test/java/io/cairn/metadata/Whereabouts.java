package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Entry;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Page;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A cluster whose shards move things, and where they have put them. */
final class Whereabouts {
    final ClusterScenario scenario;
    final TestCluster cluster;
    final TestClient root;

    Whereabouts(int shards, long seed) {
        scenario = new ClusterScenario(shards, seed);
        cluster = scenario.cluster;
        cluster.balances = true;
        root = scenario.client("root");
    }

    Whereabouts run(String transcript) {
        scenario.run(transcript);
        return this;
    }

    /** Makes {@code f0}, {@code f1} and so on. */
    Whereabouts fill(String directory, int files) {
        MetadataRequest.Builder request = Commands.parse("create /");
        for (int i = 0; i < files; i++) {
            request.getCreateFileBuilder().getLocationBuilder().setPath(ByteString.copyFromUtf8(directory + "/f" + i));
            assertThat(cluster.await(root.send(1, request.build())).hasReply()).isTrue();
        }
        return this;
    }

    /** Gives a file so much that a batch has room for only four like it. */
    void burden(String file) {
        MetadataRequest.Builder request = Commands.parse("setxattr %s 'user.big'".formatted(file));
        request.getSetXattrBuilder().setValue(ByteString.copyFrom(new byte[1 << 16]));
        assertThat(cluster.await(root.send(1, request.build())).hasReply()).isTrue();
    }

    boolean isMoving() {
        return cluster.rows(Tables.MOVE_QUEUE) + cluster.rows(Tables.OUTBOX) > 0;
    }

    /** Waits for the moves that are queued, and not for the sweep. */
    Whereabouts arrive() {
        for (int i = 0; isMoving(); i++) {
            assertThat(i).as("the time that a move takes").isLessThan(3000);
            cluster.pass(Duration.ofMillis(10));
        }
        return this;
    }

    int homeOf(String path) {
        return cluster.homeOf(root.inodeAt(path));
    }

    /** The shards that have the inodes at and below a path. */
    Set<Integer> homesOf(String path) {
        Set<Integer> homes = new TreeSet<>(List.of(homeOf(path)));
        tree(path).values().forEach(inode -> homes.add(cluster.homeOf(inode)));
        return homes;
    }

    /** By path: the inodes below a directory, as listings give them. */
    Map<String, Long> tree(String directory) {
        Map<String, Long> tree = new TreeMap<>();
        String after = "";
        for (boolean more = true; more; ) {
            Page page =
                    root.ask("ls %s/ after: '%s'".formatted(directory, after)).getPage();
            for (Entry entry : page.getEntriesList()) {
                assertThat(entry.getName().toStringUtf8()).isGreaterThan(after);
                after = entry.getName().toStringUtf8();
                tree.put(directory + "/" + after, entry.getAttributes().getInode());
                if (entry.getAttributes().getType() == Attributes.Type.DIRECTORY) {
                    tree.putAll(tree(directory + "/" + after));
                }
            }
            more = page.getMore();
        }
        return tree;
    }

    long stubs() {
        return entries().filter(EntryRecord::hasStub).count();
    }

    long splitDirectories() {
        return entries().filter(EntryRecord::hasPartition).count();
    }

    private Stream<EntryRecord> entries() {
        return cluster.shards.stream()
                .flatMap(shard ->
                        shard.group.staleReader().scan(Tables.ENTRIES, Key.EMPTY, null, Integer.MAX_VALUE).stream())
                .map(Row::value);
    }
}
