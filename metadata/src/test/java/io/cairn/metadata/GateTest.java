package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Group;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Transaction;
import io.cairn.consensus.memory.MemoryGroup;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RequestId;
import io.cairn.protocol.wire.Service;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class GateTest {
    private static final MetadataRequest STAT_ROOT = Commands.parse("stat /").build();

    @Test
    void aFollowerAnswersOnlyStaleReads() {
        Scenario.of("""
                mkdir /a
                depose
                stat /a                                                     => NOT_LEADER
                stale_ok: true stat { location { path: '/a' } }             => type=DIRECTORY
                stale_ok: true list { location { path: '/' } }              => names=a
                stale_ok: true open { location { path: '/b' } }             => ENOENT
                stale_ok: true make_directory { location { path: '/b' } }   => NOT_LEADER
                """);
    }

    @Test
    void aFollowerNamesTheLeader() {
        TestShard leader = new TestShard(1);
        Gate follower = gateOf("node2", leader.group);
        List<Answer> answers = new ArrayList<>();
        follower.admit(new Request(TestShard.ROOT, STAT_ROOT, answers::add));
        assertThat(answers)
                .singleElement()
                .extracting(answer -> answer.getFailure().getLeader())
                .isEqualTo("node1");
    }

    @Test
    void aMemberThatIsAboutToLeadHoldsABoundedNumberOfRequests() {
        MemoryGroup group = new MemoryGroup("node1", () -> 0);
        List<Leadership> granted = elect(group);
        Gate gate = gateOf("node1", group);
        List<Answer> answers = new ArrayList<>();
        for (int i = 0; i <= Gate.MAX_WAITING; i++) {
            gate.admit(new Request(TestShard.ROOT, STAT_ROOT, answers::add));
        }
        assertThat(answers)
                .singleElement()
                .extracting(answer -> answer.getFailure().getCode())
                .isEqualTo(UNAVAILABLE);
        answers.clear();
        gate.gained(granted.getFirst());
        group.commitAll();
        assertThat(answers).hasSize(Gate.MAX_WAITING).allMatch(Answer::hasReply);
    }

    @Test
    void requestsWaitOutCongestionAndKeepTheirOrder() {
        Scenario scenario = new Scenario();
        List<CompletableFuture<Answer>> answers = new ArrayList<>();
        MetadataRequest.Builder request = Commands.parse("symlink /l " + "t".repeat(4000));
        for (int i = 1; i <= 2000; i++) {
            request.getMakeSymlinkBuilder().getLocationBuilder().setPath(ByteString.copyFromUtf8("/l" + i));
            request.setId(RequestId.newBuilder()
                    .setClient(scenario.session(TestShard.ROOT))
                    .setSequence(i));
            answers.add(scenario.shard.send(TestShard.ROOT, request.build()));
        }
        CompletableFuture<Answer> held =
                scenario.shard.send(TestShard.ROOT, Commands.parse("stat 0:").build());
        assertThat(held).isNotDone();
        scenario.shard.settle();
        assertThat(answers.stream()
                        .map(answer ->
                                answer.resultNow().getReply().getAttributes().getInode()))
                .doesNotHaveDuplicates()
                .isSorted();
        assertThat(held).isDone();
    }

    @Test
    void anUnknownFormatIsRefusedByName() {
        MemoryGroup group = new MemoryGroup("node1", () -> 0);
        List<Leadership> granted = elect(group);
        Transaction transaction = granted.getFirst().begin();
        transaction.put(Tables.VERSION, Key.EMPTY, 9L);
        granted.getFirst().commit(transaction, _ -> {});
        Gate gate = gateOf("node1", group);
        gate.gained(granted.getFirst());
        List<Answer> answers = new ArrayList<>();
        gate.admit(new Request(TestShard.ROOT, STAT_ROOT, answers::add));
        assertThat(answers.getFirst().getFailure().getMessage()).contains("format 9");
    }

    @Test
    void aMissingRecordIsAnErrorAndAScanGoesPastIt() {
        Scenario scenario = Scenario.of("create /a").run("link /a /b").run("create /c");
        long damaged = scenario.inodeAt("/a");
        scenario.shard.group.depose();
        Leadership leadership = elect(scenario.shard.group).getFirst();
        Transaction transaction = leadership.begin();
        transaction.delete(Tables.ENTRIES, new Place(1, ByteString.copyFromUtf8("a")).key());
        leadership.commit(transaction, _ -> {});
        scenario.shard.gate.gained(leadership);
        scenario.run("stat /b => EIO").run("scan_inodes {} => inodes=1*1," + damaged + "*0,$/c*1");
    }

    @Test
    void anotherShardHandsOutOtherNumbers() {
        Answer opened = new TestShard(3)
                .call(TestShard.ROOT, Commands.parse("open_session {}").build());
        assertThat(opened.getReply().getSession()).isEqualTo((2L << 48) + 1);
    }

    @Test
    void aShardServesOverASocket() throws IOException {
        ClusterKey key = ClusterKey.generate();
        EventLoop loop = EventLoops.start("shard");
        MetadataShard.Settings settings = new MetadataShard.Settings(
                1,
                "node1",
                TestShard.ALICE,
                InstantSource.system(),
                System::nanoTime,
                new Tokens(TestShard.KEY, System::nanoTime),
                _ -> new CompletableFuture<>(),
                TestShard.NO_PEERS);
        try (Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), key);
                MetadataShard shard = MetadataShard.start(
                        settings, MemoryGroup.automatic("node1", System::nanoTime), loop, () -> {});
                Dialer dialer = new Dialer(loop, key.issue(TestShard.BOB, List.of(server.address())))) {
            server.serve(
                    Service.SERVICE_METADATA,
                    1,
                    loop,
                    shard.handler(server.recorders().open("shard 1", loop)));
            Endpoint endpoint = Endpoint.of(server.address(), Service.SERVICE_METADATA, 1);
            Duration patient = Duration.ofMinutes(1);
            MetadataReply root = dialer.call(endpoint, STAT_ROOT, MetadataReply.parser(), patient)
                    .join();
            assertThat(root.getAttributes().getUid()).isEqualTo(TestShard.ALICE.getUid());
            assertThat(dialer.call(endpoint, Commands.parse("plan /f").build(), MetadataReply.parser(), patient))
                    .failsWithin(patient)
                    .withThrowableThat()
                    .withMessageContaining("permission denied");
        } finally {
            EventLoops.stop(loop);
        }
    }

    private static Gate gateOf(String node, Group group) {
        return new Gate(
                new MetadataShard.Settings(
                        1,
                        node,
                        TestShard.ROOT,
                        InstantSource.fixed(Instant.EPOCH),
                        () -> 0,
                        new Tokens(TestShard.KEY, () -> 0),
                        _ -> new CompletableFuture<>(),
                        TestShard.NO_PEERS),
                group,
                new TestLoop(),
                () -> {});
    }

    /** Makes node1 lead, and tells no shard so. */
    private static List<Leadership> elect(MemoryGroup group) {
        List<Leadership> granted = new ArrayList<>();
        group.start(Runnable::run, new LeadershipListener() {
            @Override
            public void gained(Leadership leadership) {
                granted.add(leadership);
            }

            @Override
            public void lost() {
                granted.clear();
            }
        });
        group.elect();
        return granted;
    }
}
