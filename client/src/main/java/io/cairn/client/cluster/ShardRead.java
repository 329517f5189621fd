package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One try at reading a range of a shard. Its own disk is asked first. If that is down, slow, damaged or short of the
 * range, a node that has another shard decodes it. So the answer is all of the range, or that the object is absent.
 */
final class ShardRead {
    /** Each reads as many shards as the code has for data, so more of them would only add load. */
    private static final int DECODERS = 2;

    private final CompletableFuture<ObjectReader.Found> result = new CompletableFuture<>();
    private final Deque<Group> unasked = new ArrayDeque<>();
    private final MapCache maps;
    private final DiskCalls calls;
    private final int pool;
    private final ReadObject read;
    private final Token token;
    private final Retrier.Attempt attempt;
    private CairnException last = new CairnException(ErrorCode.UNAVAILABLE, "too few of its shards are up");
    private int awaited;

    private ShardRead(MapCache maps, DiskCalls calls, int pool, ReadObject read, Token token, Retrier.Attempt attempt) {
        this.maps = maps;
        this.calls = calls;
        this.pool = pool;
        this.read = read;
        this.token = token;
        this.attempt = attempt;
    }

    static CompletableFuture<ObjectReader.Found> attempt(
            MapCache maps, DiskCalls calls, ObjectId shard, ReadObject read, Token token, Retrier.Attempt attempt) {
        CodedGroup coded = CodedGroup.of(maps.current(), shard);
        if (coded == null) {
            return Chains.noReplica();
        }
        Group own = coded.positions().get(Code.positionOf(shard.pool()));
        ShardRead reading = new ShardRead(maps, calls, shard.pool(), read, token, attempt);
        if (!Chains.serving(own).isEmpty()) {
            reading.unasked.add(own);
        }
        // Each position starts with its neighbour, so that the nodes share the decoding.
        List<Group> others = new ArrayList<>(coded.positions());
        Collections.rotate(others, -Code.positionOf(shard.pool()));
        byBurden(calls, others.subList(1, others.size())).stream()
                .limit(DECODERS)
                .forEach(reading.unasked::add);
        reading.askNext();
        return reading.result.exceptionallyCompose(thrown -> {
            boolean lost = attempt.number() >= ObjectReader.ROUNDS_TO_PROVE_LOSS && coded.isLost(maps.current());
            return lost
                    ? Futures.failed(
                            ErrorCode.EIO,
                            "too many of the disks that held this data are gone. Run 'cairn fsck' to list what is affected.")
                    : reading.result;
        });
    }

    /** Those that are served, the least busy first. */
    static List<Group> byBurden(DiskCalls calls, List<Group> groups) {
        return groups.stream()
                .filter(group -> !Chains.serving(group).isEmpty())
                .sorted(Comparator.comparingInt(
                        group -> calls.burden(Chains.serving(group).get(0))))
                .toList();
    }

    /** Asks a group that is served for a range of the shard in a pool. A disk that has it damaged is told so. */
    static CompletableFuture<ObjectReader.Found> ask(
            DiskCalls calls,
            Group group,
            int pool,
            ReadObject read,
            Token token,
            Retrier.Attempt attempt,
            Runnable onSlow) {
        DiskCalls.Target target =
                new DiskCalls.Target(group, Chains.serving(group).get(0), attempt, onSlow);
        boolean decodes = GroupId.decode(group.getId()).pool() != pool;
        StorageRequest.Builder request =
                StorageRequest.newBuilder().setRead(read).setToken(token).setDecodePool(decodes ? pool : 0);
        return calls.call(target, request, List.of(), ObjectData.parser()).thenCompose(reply -> {
            ObjectReader.Found found = ObjectReader.verified(read, reply);
            if (found == null && !decodes) {
                Futures.background(Replicas.check(calls, target, read, token));
            }
            return found == null
                    ? CompletableFuture.failedFuture(ObjectReader.mismatch())
                    : CompletableFuture.completedFuture(found);
        });
    }

    private void askNext() {
        Group group = result.isDone() ? null : unasked.poll();
        if (group != null) {
            awaited++;
            Futures.when(
                    ask(calls, group, pool, read, token, attempt, this::askNext),
                    found -> answered(group, found),
                    this::failed);
        } else if (awaited == 0) {
            result.completeExceptionally(last);
        }
    }

    private void answered(Group group, ObjectReader.Found found) {
        boolean decoded = GroupId.decode(group.getId()).pool() != pool;
        if (decoded) {
            maps.refresh(); // The shard's own disk may be back, or another may have its place.
        }
        boolean settles = found.exists() ? found.data().readableBytes() == read.getLength() : decoded;
        if (!settles || !result.complete(found)) {
            found.data().release();
            awaited--;
            askNext();
        }
    }

    private void failed(CairnException failure) {
        awaited--;
        if (failure.code() == ErrorCode.EIO) {
            // A shard that is purged while it is sent can look damaged too.
            last = attempt.number() < ObjectReader.ROUNDS_TO_PROVE_DAMAGE ? ObjectReader.mismatch() : failure;
        } else if (Retrier.isPassing(failure) && !isOutdated(failure)) {
            last = failure;
        } else {
            result.completeExceptionally(failure);
        }
        askNext();
    }

    /** The next try puts that right, which is cheaper than to have another node decode. */
    private static boolean isOutdated(CairnException failure) {
        return failure.code() == ErrorCode.STALE_MAP || failure.code() == ErrorCode.STALE_TOKEN;
    }
}
