package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Entry;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Release;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A client that caches all that any shard grants it, and gives it up when it is recalled. */
final class Cacher {
    private record Cached(int shard, Attributes attributes) {}

    /** How many inodes it has had to give up. */
    int recalled;

    private final TestCluster cluster;
    private final TestClient client;
    private final Map<Long, Cached> cache = new HashMap<>();

    Cacher(TestCluster cluster) {
        this.cluster = cluster;
        this.client = new TestClient(cluster, TestShard.ROOT);
        client.lease();
        client.pollers.forEach((shard, poller) -> {
            poller.onNewLease = () -> cache.values().removeIf(cached -> cached.shard() == shard);
            poller.onRecall = recall -> {
                recalled += cache.remove(recall.getInode()) == null ? 0 : 1;
                Release release = poller.release(recall.getInode(), Interest.INTEREST_NONE);
                cluster.loop.execute(
                        () -> send(shard, MetadataRequest.newBuilder().addReleases(release)));
            };
        });
    }

    /** Asks every shard, so that one which is not to grant has the chance. */
    void look(String command) {
        for (int shard = 1; shard <= cluster.shards.size(); shard++) {
            send(shard, Commands.parse(command).setDecideHere(true).setWant(Interest.INTEREST_CACHE));
        }
    }

    /** All that it has must still be so, where it was granted. */
    void check() {
        cache.forEach((inode, cached) -> {
            Reader reader = cluster.shard(cached.shard()).group.staleReader();
            Place place = reader.get(Tables.LOCATORS, Key.of(inode));
            assertThat(place).as("the place of cached inode %d", inode).isNotNull();
            EntryRecord record = reader.get(Tables.ENTRIES, place.key());
            assertThat(record.getAttributes()).isEqualTo(cached.attributes());
            assertThat(record.hasPartition()).isFalse();
        });
    }

    /** Not over the network, since a recall must not overtake the reply that granted. */
    private void send(int shard, MetadataRequest.Builder request) {
        request.setHolder(client.session(shard));
        cluster.shard(shard).gate.admit(new Request(TestShard.ROOT, request.build(), answer -> {
            MetadataReply reply = answer.getReply();
            client.pollers.get(shard).saw(reply);
            Stream.concat(
                            Stream.of(reply.getAttributes(), reply.getDirectory()),
                            reply.getPage().getEntriesList().stream().map(Entry::getAttributes))
                    .filter(shown -> reply.getGrants().getCacheList().contains(shown.getInode()))
                    .forEach(shown -> cache.put(shown.getInode(), new Cached(shard, shown)));
        }));
    }
}
