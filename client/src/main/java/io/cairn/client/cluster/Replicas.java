package io.cairn.client.cluster;

import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Reply;
import io.cairn.protocol.wire.Checked;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.Token;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Asks every serving replica of an object how its own copy is, for an administrator, from any thread. */
public final class Replicas {
    private static final Retrier.Goal GOAL = new Retrier.Goal("every replica of the data", false);
    private static final int BYTES_PER_CHECK = 4 << 20;

    /**
     * One node's copy of an object.
     *
     * @param damaged the blocks that it could not mend
     */
    public record Copy(String node, boolean exists, int length, int mendedBlocks, BitSet damaged) {}

    /** An object's group and its serving copies, which may be none. */
    public record Survey(ClusterMap map, Group group, List<Copy> copies) {}

    private final ClientLoop loop;
    private final Retrier retrier;
    private final MapCache maps;
    private final DiskCalls calls;

    Replicas(ClientLoop loop, Retrier retrier, MapCache maps, DiskCalls calls) {
        this.loop = loop;
        this.retrier = retrier;
        this.maps = maps;
        this.calls = calls;
    }

    /** Each replica verifies, and mends if it can, so many of the object's first bytes. None need be. */
    public CompletableFuture<Survey> survey(ObjectId object, int verifiedBytes) {
        return loop.submit(() -> retrier.run(GOAL, attempt -> {
            ClusterMap map = maps.current();
            Group group = map.groupOf(object);
            if (group == null) {
                return Chains.noReplica();
            }
            List<CompletableFuture<Copy>> copies = Chains.serving(group).stream()
                    .map(disk -> examine(new DiskCalls.Target(group, disk, attempt, () -> {}), object, verifiedBytes))
                    .toList();
            return Futures.results(copies).thenApply(all -> new Survey(map, group, all));
        }));
    }

    /** Has one replica verify its copy of a range, and mend it. */
    static CompletableFuture<Checked> check(DiskCalls calls, DiskCalls.Target target, ReadObject range, Token token) {
        return calls.call(
                        target,
                        StorageRequest.newBuilder().setCheck(range).setToken(token),
                        List.of(),
                        Checked.parser())
                .thenApply(Reply::withoutPayload);
    }

    private CompletableFuture<Copy> examine(DiskCalls.Target target, ObjectId object, int verifiedBytes) {
        String node = maps.current()
                .disks()
                .getOrDefault(target.disk(), Disk.getDefaultInstance())
                .getNode();
        ReadObject nothing =
                ReadObject.newBuilder().setObject(Chains.nameOf(object)).build();
        return calls.call(target, StorageRequest.newBuilder().setRead(nothing), List.of(), ObjectData.parser())
                .thenApply(Reply::withoutPayload)
                .thenCompose(found -> {
                    Copy copy = new Copy(node, found.getExists(), found.getObjectLength(), 0, new BitSet());
                    return verify(target, nothing, Math.min(verifiedBytes, copy.length()), copy);
                });
    }

    private CompletableFuture<Copy> verify(DiskCalls.Target target, ReadObject done, int end, Copy copy) {
        int offset = done.getOffset() + done.getLength();
        if (offset >= end) {
            return CompletableFuture.completedFuture(copy);
        }
        ReadObject range = done.toBuilder()
                .setOffset(offset)
                .setLength(Math.min(BYTES_PER_CHECK, end - offset))
                .build();
        return check(calls, target, range, Token.getDefaultInstance()).thenCompose(checked -> {
            checked.getDamagedBlocksList().stream()
                    .filter(block -> (long) block * Checksums.BLOCK_SIZE < end)
                    .forEach(copy.damaged()::set);
            int mended = copy.mendedBlocks() + checked.getMendedBlocks();
            return verify(target, range, end, new Copy(copy.node(), true, copy.length(), mended, copy.damaged()));
        });
    }
}
