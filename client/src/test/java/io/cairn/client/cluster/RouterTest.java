package io.cairn.client.cluster;

import static io.cairn.client.cluster.FakeShards.elsewhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MakeDirectory;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Referral;
import io.cairn.protocol.wire.Stat;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RouterTest {
    private static final long BORN_IN_NINTH = (8L << 48) + 5;

    private final FakeShards shards = new FakeShards();
    private final Router router = shards.router();

    @Test
    void afterOneReferralRequestsGoStraightToTheirShard() {
        serveTreeAt(2);
        for (int i = 0; i < 3; i++) {
            shards.await(router.change(mkdir("/tree/" + i)));
        }

        assertThat(shards.visited()).containsExactly(1, 2, 2, 2);
        assertThat(shards.sent).allSatisfy(sent -> {
            assertThat(Births.shardOf(sent.request().getId().getClient())).isEqualTo(sent.shard());
            assertThat(sent.request().getDecideHere()).isFalse();
        });
    }

    @Test
    void aChangeWithoutAnAnswerGoesNowhereElse() {
        shards.script = (shard, request) -> {
            throw new CairnException(ErrorCode.UNAVAILABLE, "gave up");
        };

        assertThat(failureOf(router.change(mkdir("/tree/a")))).isEqualTo(ErrorCode.UNAVAILABLE);
        assertThat(shards.visited()).containsExactly(1);
    }

    @Test
    void shardsThatReferToEachOtherAreToldToDecideUnderANewId() {
        shards.script = (shard, request) -> {
            if (!request.getDecideHere()) {
                throw elsewhere(Referral.newBuilder().setShard(3 - shard));
            }
            return MetadataReply.newBuilder();
        };
        shards.await(router.change(mkdir("/tree/a")));

        assertThat(shards.visited()).containsExactly(1, 2, 1, 2);
        assertThat(shards.sent).extracting(sent -> sent.request().getId()).doesNotHaveDuplicates();
    }

    @Test
    void endlessBindingReferralsEndAtTheTimeOut() {
        shards.script = (shard, request) -> {
            throw elsewhere(Referral.newBuilder().setShard(3 - shard).setBinding(true));
        };

        assertThat(failureOf(router.read(stat(9)))).isEqualTo(ErrorCode.UNAVAILABLE);
        assertThat(shards.sent).hasSizeBetween(10, 400);
        assertThat(shards.sent.get(1).request().getDecideHere()).isTrue();
    }

    @Test
    void adviceIsTakenLikeAReferral() {
        shards.script = (shard, request) -> MetadataReply.newBuilder().setAdvice(tree(3));
        shards.await(router.change(mkdir("/tree/a")));
        shards.await(router.change(mkdir("/tree/b")));

        assertThat(shards.visited()).containsExactly(1, 3);
    }

    @Test
    void aHintForAShardThatHasLeftTheMapIsPassedOver() {
        serveTreeAt(2);
        shards.await(router.change(mkdir("/tree/a")));
        shards.inMap.remove(2);
        serveTreeAt(1);
        shards.await(router.change(mkdir("/tree/b")));

        assertThat(shards.visited()).containsExactly(1, 2, 1);
    }

    @Test
    void aNumberFromAShardThatNeverWasIsStale() {
        serveTreeAt(9);

        assertThat(failureOf(router.read(stat(BORN_IN_NINTH)))).isEqualTo(ErrorCode.ESTALE);
    }

    @Test
    void aNumberFromANewShardWaitsForTheMap() {
        serveTreeAt(9);
        CompletableFuture<Router.Answer> answer = router.locate(stat(BORN_IN_NINTH));
        shards.pass(Duration.ofMillis(300));
        shards.inMap.add(9);

        assertThat(shards.await(answer).home()).isEqualTo(9);
    }

    @Test
    void anInodeThatAnotherShardShowedIsAskedForAtItsHome() {
        shards.script = (shard, request) -> MetadataReply.newBuilder()
                .setAttributes(Attributes.newBuilder().setInode(40).setShard(shard == 3 ? 0 : 3));
        shards.await(router.read(stat(1)));
        shards.await(router.read(stat(40)));

        assertThat(shards.visited()).containsExactly(1, 3);
    }

    private void serveTreeAt(int owner) {
        shards.script = (shard, request) -> {
            if (shard != owner) {
                throw elsewhere(tree(owner));
            }
            return MetadataReply.newBuilder();
        };
    }

    private ErrorCode failureOf(CompletableFuture<?> call) {
        return CairnException.from(catchThrowable(() -> shards.await(call))).code();
    }

    private static Referral.Builder tree(int shard) {
        return Referral.newBuilder().setShard(shard).setInode(10).setPathBytes("/tree".length());
    }

    private static MetadataRequest.Builder mkdir(String path) {
        Location location = Locations.of(1, ByteString.copyFromUtf8(path));
        return MetadataRequest.newBuilder()
                .setMakeDirectory(MakeDirectory.newBuilder().setLocation(location));
    }

    private static MetadataRequest.Builder stat(long inode) {
        return MetadataRequest.newBuilder().setStat(Stat.newBuilder().setLocation(Locations.of(inode)));
    }
}
