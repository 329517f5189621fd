package io.cairn.client.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.Shard;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.Token;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A client whose nodes give set answers. The stranger is another cluster's node, at an address that was this one's. */
class DetoursTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final ClusterKey key = ClusterKey.generate();
    private final EventLoop loop = EventLoops.start("nodes");
    private final MapUpdate.Builder map = MapUpdate.newBuilder().setEpoch(1);
    private Server own;
    private Server stranger;

    @BeforeEach
    void listen() throws IOException {
        own = new Server(ANY_PORT, key);
        stranger = new Server(ANY_PORT, ClusterKey.generate());
        map.addNodes(node("own", own));
    }

    @AfterEach
    void stop() {
        own.close();
        stranger.close();
        EventLoops.stop(loop);
    }

    @Test
    void aStrangerAmongTheCredentialsNodesIsPassedOver() throws IOException {
        try (Cluster cluster = connect(stranger, own)) {
            assertThat(cluster.fetchMap().join().epoch()).isOne();
            assertThat(cluster.fetchMap().join().epoch()).isOne();
        }
    }

    @Test
    void aCredentialThatFindsOnlyStrangersIsRefused() {
        assertThatThrownBy(() -> connect(stranger, stranger)).hasMessageStartingWith("the credential is for another");
    }

    @Test
    void aStrangerInThePlaceOfAShardsMemberIsPassedOver() throws IOException {
        map.addNodes(node("gone", stranger))
                .addShards(Shard.newBuilder().setId(Defaults.ROOT_SHARD).addAllMembers(List.of("gone", "own")));
        MetadataReply reply = MetadataReply.newBuilder().setSession(7).build();
        own.serve(Service.SERVICE_METADATA, Defaults.ROOT_SHARD, loop, call -> call.reply(reply));

        try (Cluster cluster = connect(own)) {
            assertThat(cluster.metadata().ask(MetadataRequest.newBuilder()).join())
                    .isEqualTo(reply);
        }
    }

    @Test
    void aSessionIsClosedOnceNothingHasCountedOnItForAPeriod() throws IOException {
        map.addShards(Shard.newBuilder().setId(Defaults.ROOT_SHARD).addMembers("own"));
        CompletableFuture<Long> closed = new CompletableFuture<>();
        own.serve(Service.SERVICE_METADATA, Defaults.ROOT_SHARD, loop, call -> {
            MetadataRequest request = call.request(MetadataRequest.parser());
            if (request.hasCloseSession()) {
                closed.complete(request.getCloseSession().getSession());
            }
            call.reply(MetadataReply.newBuilder().setSession(7).build());
        });

        try (Cluster cluster = connect(own)) {
            ShardClient shard = cluster.shard(Defaults.ROOT_SHARD);
            Runnable twoPeriods = () -> cluster.loop()
                    .submit(() -> {
                        shard.renewOrClose();
                        shard.renewOrClose();
                    })
                    .syncUninterruptibly();
            Session session = cluster.backend().submit(shard::session).join();
            CompletableFuture<Boolean> work = new CompletableFuture<>();
            session.retainUntil(work);
            twoPeriods.run();
            assertThat(session.isEnded()).isFalse();

            work.complete(true);
            twoPeriods.run();
            assertThat(closed.join()).isEqualTo(7);
            assertThat(cluster.backend().submit(shard::session).join()).isNotSameAs(session);
        }
    }

    /** As after the restart of that disk's node, while the others still honour the token. */
    @Test
    void aTokenThatAShardsOwnDiskRefusesIsRenewedWhateverTheOthersSay() throws IOException {
        Code code = new Code(2, 1);
        for (int position = 0; position < code.width(); position++) {
            boolean restarted = position == 0;
            addGroup(code.poolAt(position), position + 1);
            own.serve(Service.SERVICE_STORAGE, position + 1, loop, call -> {
                if (restarted
                        && call.request(StorageRequest.parser())
                                .getToken()
                                .getPermit()
                                .isEmpty()) {
                    call.fail(ErrorCode.STALE_TOKEN, "the token has expired");
                } else if (restarted) {
                    call.reply(ObjectData.newBuilder().setExists(true).build());
                } else {
                    call.fail(ErrorCode.UNAVAILABLE, "too busy to decode");
                }
            });
        }

        try (Cluster cluster = connect(own)) {
            ObjectId shard = new ObjectId(code.poolAt(0), 1, 0, 1);
            assertThat(cluster.backend()
                            .readObject(new RenewingPass(), shard, 0, 0)
                            .join()
                            .exists())
                    .isTrue();
        }
    }

    private Cluster connect(Server... seeds) throws IOException {
        MapUpdate update = map.build();
        own.serve(Service.SERVICE_NODE, 0, loop, call -> {
            // A node holds a poll for which it has no news.
            if (call.request(NodeRequest.parser()).getGetMap().getHaveEpoch() < update.getEpoch()) {
                call.reply(update);
            }
        });
        List<InetSocketAddress> addresses =
                Stream.of(seeds).map(Server::address).toList();
        return Cluster.connect(key.issue(Identity.getDefaultInstance(), addresses), PATIENCE, false);
    }

    private void addGroup(int pool, long disk) {
        map.addDisks(Disk.newBuilder().setId(disk).setNode("own").setUp(true))
                .addGroups(Group.newBuilder()
                        .setId(new GroupId(pool, 0, 0).encode())
                        .addActiveDisks(disk)
                        .addMembers(Member.newBuilder().setDisk(disk).setState(Member.State.SERVING)));
    }

    private static Node.Builder node(String name, Server server) {
        return Node.newBuilder()
                .setName(name)
                .setHost(server.address().getHostString())
                .setPort(server.address().getPort())
                .setUp(true);
    }

    /** Shows an empty token until an attempt ends with the word that it has expired. */
    private static final class RenewingPass implements Pass {
        private Token token = Token.getDefaultInstance();

        @Override
        public <T> CompletableFuture<T> show(Need need, Function<Token, CompletableFuture<T>> attempt) {
            return attempt.apply(token).whenComplete((result, thrown) -> {
                if (thrown != null && CairnException.from(thrown).code() == ErrorCode.STALE_TOKEN) {
                    token = Token.newBuilder()
                            .setPermit(ByteString.copyFromUtf8("renewed"))
                            .build();
                }
            });
        }
    }
}
