package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Key;
import io.cairn.consensus.Table;
import io.cairn.consensus.memory.MemoryGroup;
import io.cairn.metadata.host.Peers;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A shard on an in-memory group, whose clocks, loop and commits move only when told to. */
final class TestShard {
    static final Identity ROOT =
            Identity.newBuilder().setName("root").setAdministrator(true).build();
    static final Identity NODE =
            Identity.newBuilder().setName("node").setNode(true).build();
    static final Identity ALICE = Identity.newBuilder()
            .setName("alice")
            .setUid(1000)
            .setGid(1000)
            .addGroups(50)
            .build();
    static final Identity BOB =
            Identity.newBuilder().setName("bob").setUid(1001).setGid(1001).build();

    private static final long SECOND = Duration.ofSeconds(1).toNanos();

    static final Secret KEY = ClusterKey.generate().secret();

    /** For a cluster that has one shard, and will have no more. */
    static final Peers NO_PEERS = new Peers() {
        @Override
        public void call(int shard, MetadataRequest request, Consumer<Answer> respond) {
            throw new IllegalStateException("there is no shard " + shard);
        }

        @Override
        public int count() {
            return 1;
        }
    };

    final MemoryGroup group;
    final Tokens tokens;
    final Gate gate;
    long wallSeconds;
    int choreCalls;
    final TestLoop loop;
    private long nextTick = SECOND;

    TestShard(int id) {
        this(id, new TestLoop(), NO_PEERS);
    }

    TestShard(int id, TestLoop loop, Peers peers) {
        this.loop = loop;
        group = new MemoryGroup("node1", loop::now);
        InstantSource wallClock = () -> Instant.ofEpochSecond(wallSeconds);
        tokens = new Tokens(KEY, loop::now);
        MetadataShard.Settings settings =
                new MetadataShard.Settings(id, "node1", ROOT, wallClock, loop::now, tokens, this::voidTokens, peers);
        gate = new Gate(settings, group, loop, () -> choreCalls++);
        group.start(loop, gate);
        group.elect();
        settle();
    }

    /** Lets the request reach the log, but commits nothing. */
    CompletableFuture<Answer> send(Identity caller, MetadataRequest request) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        gate.admit(new Request(
                caller, request, given -> assertThat(answer.complete(given)).isTrue()));
        loop.runTasks();
        return answer;
    }

    Answer call(Identity caller, MetadataRequest request) {
        CompletableFuture<Answer> answer = send(caller, request);
        settle();
        return answer.resultNow();
    }

    /** Commits until nothing is left to do. */
    void settle() {
        do {
            loop.runTasks();
        } while (group.commitNext());
    }

    /** Runs the timers and the ticks of this time, and commits after each. */
    void pass(Duration time) {
        long end = loop.now() + time.toNanos();
        while (loop.now() < end) {
            loop.advanceTowards(Math.min(end, nextTick));
            if (loop.now() == nextTick) {
                nextTick += SECOND;
                wallSeconds++;
                gate.tick();
            }
            settle();
        }
    }

    /** Lets time pass as for a process that is stopped. */
    void stall(Duration time) {
        loop.skip(time.toNanos());
        nextTick = loop.now() + SECOND;
    }

    int rows(Table<?> table) {
        return group.staleReader()
                .scan(table, Key.EMPTY, null, Integer.MAX_VALUE)
                .size();
    }

    private CompletableFuture<?> voidTokens(long snapshot) {
        tokens.voidWritesBefore(snapshot);
        return CompletableFuture.completedFuture(snapshot);
    }
}
