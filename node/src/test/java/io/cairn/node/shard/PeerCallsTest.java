package io.cairn.node.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cairn.metadata.stored.Answer;
import io.cairn.node.backup.Standstill;
import io.cairn.node.link.Peers;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.Service;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The leader has one address for its follower, and another for the caller, where it starts out unavailable. */
class PeerCallsTest {
    private static final int SHARD = 2;
    private static final Handler LEADING = call -> call.reply(MetadataReply.getDefaultInstance());

    private final ClusterKey key = ClusterKey.generate();
    private final EventLoop loop = EventLoops.start("test");
    private final Dialer dialer = new Dialer(
            loop,
            key.issue(Identity.newBuilder().setName("caller").setNode(true).build(), List.of()));
    private final AtomicInteger relayed = new AtomicInteger();
    private Server leader;
    private Server leaderForCaller;
    private Server follower;
    private Peers callersRoster;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
        leader = new Server(anyPort, key);
        leaderForCaller = new Server(anyPort, key);
        follower = new Server(anyPort, key);
        Node self = node("follower", follower);
        callersRoster = new Peers(directory, self, List.of(node("leader", leaderForCaller), self));
        Relay relay = new Relay(
                SHARD,
                () -> Optional.of("leader"),
                dialer,
                new Peers(directory, self, List.of(node("leader", leader))));
        leader.serve(Service.SERVICE_METADATA, SHARD, loop, LEADING);
        follower.serve(
                Service.SERVICE_METADATA,
                SHARD,
                loop,
                call -> call.fail(Failure.newBuilder()
                        .setCode(ErrorCode.NOT_LEADER)
                        .setLeader("leader")
                        .build()));
        follower.serve(Service.SERVICE_RELAY, SHARD, loop, call -> {
            relayed.incrementAndGet();
            relay.handle(call);
        });
    }

    @AfterEach
    void stop() {
        List.of(leader, leaderForCaller, follower).forEach(Server::close);
        dialer.close();
        EventLoops.stop(loop);
    }

    @Test
    void aLeaderIsCalledThroughItsFollowerForAsLongAsItGivesNoAnswer() {
        PeerCalls calls = new PeerCalls(dialer, callersRoster, new Standstill(loop));
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> isAnswered(calls));
        assertThat(relayed).hasPositiveValue();

        leaderForCaller.serve(Service.SERVICE_METADATA, SHARD, loop, LEADING);

        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> {
                    int before = relayed.get();
                    return isAnswered(calls) && relayed.get() == before;
                });
    }

    private boolean isAnswered(PeerCalls calls) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        loop.execute(() -> calls.call(SHARD, MetadataRequest.getDefaultInstance(), answer::complete));
        return answer.join().hasReply();
    }

    private static Node node(String name, Server server) {
        return Node.newBuilder()
                .setName(name)
                .setHost(server.address().getHostString())
                .setPort(server.address().getPort())
                .addSeats(Seat.newBuilder().setGroup(SHARD))
                .build();
    }
}
