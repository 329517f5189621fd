package io.cairn.client.inode;

import static io.cairn.client.cluster.FakeShards.elsewhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.FakeShards;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.route.Target;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Grants;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Lock;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Recall;
import io.cairn.protocol.wire.Referral;
import io.cairn.protocol.wire.Release;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.User;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One client's cache, claims and locks at two shards. A name is its inode's number. */
class ManyShardsTest {
    private static final long FILE_IN_FIRST = 10;
    private static final long SECOND_DIRECTORY = (1L << 48) + 1;
    private static final long FILE_IN_SECOND = SECOND_DIRECTORY + 1;
    private static final Duration LONGER_THAN_A_LEASE = Duration.ofSeconds(3);

    private final FakeShards shards = new FakeShards();
    private final List<Long> emptied = new ArrayList<>();
    private final Map<Long, Integer> moved = new HashMap<>();
    private final InodeTree tree = new InodeTree(shards, false, inode -> {
        emptied.add(inode);
        return Futures.done();
    });
    private long serial;

    @BeforeEach
    void serve() {
        shards.script = this::answer;
    }

    @Test
    void eachInodeIsTrustedUnderItsOwnShardsLease() {
        shards.await(tree.attributes(FILE_IN_FIRST));
        shards.await(tree.attributes(FILE_IN_SECOND));
        shards.unreachable.add(2);
        shards.pass(LONGER_THAN_A_LEASE);

        assertThat(tree.attributes(FILE_IN_FIRST)).isCompletedWithValueMatching(Seen::cached);
        assertThat(tree.attributes(FILE_IN_SECOND)).isNotDone();
    }

    @Test
    void aReleaseGoesToTheShardThatRecalled() {
        shards.await(tree.attributes(FILE_IN_FIRST));
        shards.await(tree.attributes(FILE_IN_SECOND));
        recall(2, FILE_IN_SECOND);

        assertThat(releasedAt(2)).containsExactly(FILE_IN_SECOND);
        assertThat(releasedAt(1)).isEmpty();
        assertThat(emptied).containsExactly(FILE_IN_SECOND);
    }

    @Test
    void releasesDoNotFollowAReferredRequest() {
        shards.await(tree.attributes(FILE_IN_FIRST));
        shards.await(shards.await(tree.open(FILE_IN_FIRST, false, false)).close());
        shards.await(tree.lookup(1, nameOf(FILE_IN_FIRST)));
        moved.put(1L, 2);
        shards.await(tree.remove(User.getDefaultInstance(), 1, nameOf(FILE_IN_FIRST), Remove.Expect.FILE));

        assertThat(releasedAt(1)).containsExactly(FILE_IN_FIRST);
        assertThat(shards.visited()).endsWith(1, 2);
        assertThat(releasedAt(2)).isEmpty();
    }

    @Test
    void anInodeThatMovedDuringALapseLosesWhatWasCachedOfIt() {
        shards.await(tree.attributes(FILE_IN_FIRST));
        shards.unreachable.add(1);
        shards.pass(LONGER_THAN_A_LEASE);
        moved.put(FILE_IN_FIRST, 2);
        shards.await(tree.lookup(SECOND_DIRECTORY, nameOf(FILE_IN_FIRST)));

        assertThat(emptied).containsExactly(FILE_IN_FIRST);
        assertThat(tree.attributes(FILE_IN_FIRST)).isCompletedWithValueMatching(Seen::cached);

        shards.unreachable.clear();
        recall(1, FILE_IN_FIRST);
        assertThat(releasedAt(1)).contains(FILE_IN_FIRST);
        assertThat(tree.attributes(FILE_IN_FIRST)).isCompletedWithValueMatching(Seen::cached);
    }

    @Test
    void anIdleOpenFileThatMovedDuringASilenceIsOpenedAtItsNewHome() {
        moveAnOpenFileDuringASilence();
        shards.pass(LONGER_THAN_A_LEASE);

        assertThat(shards.sent)
                .filteredOn(sent -> sent.shard() == 2 && sent.request().hasOpen())
                .hasSize(1);
    }

    @Test
    void itIsAskedForThereUntilAnInterestIsGranted() {
        moveAnOpenFileDuringASilence();
        AtomicInteger opens = new AtomicInteger();
        shards.script = (shard, request) -> {
            MetadataReply.Builder reply = answer(shard, request);
            return shard == 2 && request.hasOpen() && opens.incrementAndGet() < 3 ? reply.clearGrants() : reply;
        };
        shards.pass(LONGER_THAN_A_LEASE.multipliedBy(2));

        assertThat(opens).hasValue(3);
    }

    @Test
    void anOpenFileThatHasMovedIsClaimedAtItsNewHome() {
        FileHandle file = open(FILE_IN_FIRST);
        moved.put(FILE_IN_FIRST, 2);
        shards.await(write(file));
        shards.await(file.close());

        assertThat(shards.sent)
                .filteredOn(sent -> sent.request().hasCommitWrites())
                .extracting(FakeShards.Sent::shard)
                .containsExactly(2);
    }

    @Test
    void beingFencedAtOneShardLosesOnlyTheWritesThere() {
        FileHandle first = open(FILE_IN_FIRST);
        FileHandle second = open(FILE_IN_SECOND);
        shards.await(write(first));
        shards.await(write(second));
        shards.fence(2);
        shards.pass(Duration.ofMillis(200));

        assertThat(failureOf(second.sync())).isEqualTo(ErrorCode.EIO);
        shards.await(write(first));
        shards.await(first.close());
        assertThat(shards.sent)
                .anyMatch(sent -> sent.shard() == 1 && sent.request().hasCommitWrites());
    }

    @Test
    void noWriteAtAnyShardOutlivesALock() {
        FileHandle data = open(FILE_IN_FIRST);
        FileHandle guard = open(FILE_IN_SECOND);
        shards.await(lock(guard));
        shards.await(write(data));
        shards.unreachable.add(2);
        shards.pass(LONGER_THAN_A_LEASE);
        CompletableFuture<Void> late = write(data);
        shards.pass(LONGER_THAN_A_LEASE);
        assertThat(late).isNotDone();

        shards.fence(2);
        shards.unreachable.clear();
        assertThat(failureOf(late)).isEqualTo(ErrorCode.EIO);
    }

    @Test
    void aLockIsNotLostUnnoticedWhenItsFileMovesAfterTheFence() {
        FileHandle file = open(FILE_IN_FIRST);
        shards.await(lock(file));
        shards.unreachable.add(1);
        shards.pass(LONGER_THAN_A_LEASE);
        shards.fence(1);
        moved.put(FILE_IN_FIRST, 2);
        shards.await(tree.lookup(SECOND_DIRECTORY, nameOf(FILE_IN_FIRST)));
        CompletableFuture<Void> late = write(file);
        shards.pass(LONGER_THAN_A_LEASE);
        shards.unreachable.clear();

        assertThat(failureOf(late)).isEqualTo(ErrorCode.EIO);
    }

    private void moveAnOpenFileDuringASilence() {
        open(FILE_IN_FIRST);
        shards.fence(1);
        moved.put(FILE_IN_FIRST, 2);
        shards.absent.add(FILE_IN_FIRST);
    }

    private MetadataReply.Builder answer(int shard, MetadataRequest request) throws CairnException {
        long subject = Target.of(request).base();
        int home = moved.getOrDefault(subject, Births.shardOf(subject));
        if (home != shard && !request.hasSurrender()) {
            throw elsewhere(Referral.newBuilder().setShard(home).setBinding(true));
        }
        long inode = request.hasLookup()
                ? Long.parseLong(request.getLookup().getName().toStringUtf8())
                : subject;
        MetadataReply.Builder reply = MetadataReply.newBuilder();
        if (request.hasRemove() || request.hasSetLock() || request.hasSurrender()) {
            return reply;
        }
        Grants.Builder grants = Grants.newBuilder()
                .setLease(FakeShards.LEASE)
                .setSerial(++serial)
                .addCache(inode)
                .addCache(subject);
        return reply.setAttributes(attributes(inode))
                .setDirectory(attributes(subject))
                .setContent(Content.newBuilder()
                        .setId(inode)
                        .setLayout(Layout.newBuilder().setPool(1).setObjectSize(1 << 20))
                        .addGranted(Ranges.of(0, 1)))
                .setClaim(request.hasAcquire() ? Claim.CLAIM_BUFFER : Claim.CLAIM_NONE)
                .setGrants(grants);
    }

    private Attributes.Builder attributes(long inode) {
        return Attributes.newBuilder().setInode(inode).setLinks(1).setVersion(serial);
    }

    private void recall(int shard, long inode) {
        shards.recall(
                shard,
                Recall.newBuilder()
                        .setInode(inode)
                        .setSerial(++serial)
                        .setInterest(Interest.INTEREST_READ)
                        .setKeepBuffer(true));
        shards.pass(Duration.ofMillis(300));
    }

    private List<Long> releasedAt(int shard) {
        return shards.sent.stream()
                .filter(sent -> sent.shard() == shard)
                .flatMap(sent -> sent.request().getReleasesList().stream())
                .map(Release::getInode)
                .toList();
    }

    private FileHandle open(long inode) {
        return shards.await(tree.open(inode, true, false));
    }

    private ErrorCode failureOf(CompletableFuture<?> call) {
        return CairnException.from(catchThrowable(() -> shards.await(call))).code();
    }

    private static CompletableFuture<Void> write(FileHandle file) {
        return file.write(0, Unpooled.wrappedBuffer(new byte[] {1}));
    }

    private static CompletableFuture<Void> lock(FileHandle file) {
        return file.setLock(Lock.newBuilder().setMode(Lock.Mode.EXCLUSIVE).build(), () -> false);
    }

    private static ByteString nameOf(long inode) {
        return ByteString.copyFromUtf8(Long.toString(inode));
    }
}
