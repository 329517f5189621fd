package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.Token;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Reads the same range of enough shards to compute another. One more is asked for each that is slow or fails. */
final class ShardGathering {
    private static final Retrier.Attempt ONLY_TRY = new Retrier.Attempt(1, Long.MAX_VALUE, 0);

    private final CompletableFuture<SortedMap<Integer, ByteBuf>> result = new CompletableFuture<>();
    private final SortedMap<Integer, ByteBuf> found = new TreeMap<>();
    private final Deque<Group> unasked = new ArrayDeque<>();
    private final DiskCalls calls;
    private final Code code;
    private final ReadObject read;
    private int awaited;
    private int unavailable;
    private int damaged;

    private ShardGathering(DiskCalls calls, Code code, ReadObject read) {
        this.calls = calls;
        this.code = code;
        this.read = read;
    }

    /** See {@link Cluster#gather}. */
    static CompletableFuture<SortedMap<Integer, ByteBuf>> run(
            MapCache maps, DiskCalls calls, ObjectId shard, int offset, int length) {
        ReadObject read = ReadObject.newBuilder()
                .setObject(Chains.nameOf(shard))
                .setOffset(offset)
                .setLength(length)
                .build();
        ShardGathering gathering = new ShardGathering(calls, Code.of(shard.pool()), read);
        CodedGroup coded = CodedGroup.of(maps.current(), shard);
        List<Group> served = coded == null ? List.of() : ShardRead.byBurden(calls, coded.positions());
        // The wanted shard comes last, and only so that the verdict covers every position.
        served.stream()
                .sorted(Comparator.comparing(
                                (Group group) -> CodedGroup.positionOf(group) == Code.positionOf(shard.pool()))
                        .thenComparing(Group::getRebuilding))
                .forEach(gathering.unasked::add);
        gathering.unavailable = gathering.code.width() - served.size();
        gathering.start();
        return gathering.result.whenComplete((pieces, thrown) -> {
            if (gathering.unavailable > 0) {
                maps.refresh();
            }
        });
    }

    private void start() {
        for (int i = 0; i < code.data(); i++) {
            askNext();
        }
    }

    private void askNext() {
        Group group = result.isDone() ? null : unasked.poll();
        if (group != null) {
            int position = CodedGroup.positionOf(group);
            awaited++;
            Futures.when(
                    ShardRead.ask(
                            calls,
                            group,
                            code.poolAt(position),
                            read,
                            Token.getDefaultInstance(),
                            ONLY_TRY,
                            this::askNext),
                    piece -> answered(position, piece.data()),
                    this::failed);
        } else if (awaited == 0 && result.completeExceptionally(verdict())) {
            found.values().forEach(ByteBuf::release);
        }
    }

    /** A shard that is shorter than the range is still being filled. */
    private void answered(int position, ByteBuf data) {
        awaited--;
        if (result.isDone() || data.readableBytes() < read.getLength()) {
            data.release();
            askNext();
            return;
        }
        found.put(position, data);
        if (found.size() == code.data()) {
            result.complete(found);
        } else if (awaited == 0) {
            askNext();
        }
    }

    private void failed(CairnException failure) {
        awaited--;
        if (failure.code() == ErrorCode.BAD_CHECKSUM || failure.code() == ErrorCode.EIO) {
            damaged++;
        } else {
            unavailable++;
        }
        askNext();
    }

    /** Damage is final only if the shards that did not answer could not make up for it. */
    private CairnException verdict() {
        String shortage = "only %d of the %d shards that it needs ".formatted(found.size(), code.data());
        if (found.size() + unavailable + damaged < code.data()) {
            return new CairnException(ErrorCode.ENOENT, shortage + "exist");
        }
        return damaged == 0
                ? new CairnException(ErrorCode.UNAVAILABLE, shortage + "are up")
                : new CairnException(
                        found.size() + unavailable < code.data() ? ErrorCode.EIO : ErrorCode.BAD_CHECKSUM,
                        shortage + "are up and sound here. Run 'cairn fsck --data' to list what is affected.");
    }
}
