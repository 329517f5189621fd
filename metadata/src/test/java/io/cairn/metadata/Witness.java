package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A client of one shard that caches and opens what it is shown, and answers recalls. What it caches must not change, and
 * what it has open must stay. It does not outlast a leader.
 */
final class Witness {
    private final TestShard shard;
    private final Poller poller;
    private final long session;
    private final Map<Long, Attributes> cached = new HashMap<>();
    private long open;

    Witness(TestCluster cluster, TestClient client, int shard) {
        this.shard = cluster.shard(shard);
        this.poller = client.pollers.get(shard);
        this.session = client.session(shard);
    }

    void look(String command) {
        shard.gate.admit(new Request(
                TestShard.ROOT,
                Commands.parse(command)
                        .setHolder(session)
                        .setWant(Interest.INTEREST_CACHE)
                        .build(),
                this::saw));
    }

    void check() {
        cached.forEach((inode, before) ->
                assertThat(stored(inode)).as("inode %d, which is cached", inode).isEqualTo(before));
        if (open != 0) {
            assertThat(stored(open)).as("inode %d, which is open", open).isNotNull();
        }
    }

    void answerRecalls() {
        for (String recall : poller.takeFacts().getLast().split("[=,]", -1)) {
            if (recall.contains(":")) {
                release(Long.parseLong(recall.split(":", 2)[0]));
            }
        }
    }

    void close() {
        long file = open;
        open = 0;
        release(file);
    }

    /** Its lease then runs out. */
    void leave() {
        poller.freeze();
    }

    private void saw(Answer answer) {
        MetadataReply reply = answer.getReply();
        Attributes shown = reply.getAttributes();
        poller.saw(reply);
        if (reply.getGrants().getCacheList().contains(shown.getInode())) {
            cached.put(shown.getInode(), shown);
            open = open == 0 && shown.getType() == Attributes.Type.FILE ? shown.getInode() : open;
        }
    }

    private void release(long inode) {
        cached.remove(inode);
        MetadataRequest request = MetadataRequest.newBuilder()
                .setHolder(session)
                .addReleases(poller.release(inode, inode == open ? Interest.INTEREST_OPEN : Interest.INTEREST_NONE))
                .build();
        shard.gate.admit(new Request(TestShard.ROOT, request, _ -> {}));
    }

    private @Nullable Attributes stored(long inode) {
        Reader committed = shard.group.staleReader();
        Place place = committed.get(Tables.LOCATORS, Key.of(inode));
        return place == null ? null : committed.get(Tables.ENTRIES, place.key()).getAttributes();
    }
}
