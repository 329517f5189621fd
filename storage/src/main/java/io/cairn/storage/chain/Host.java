package io.cairn.storage.chain;

import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.StableHash;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.ReadResult;
import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCounted;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** What the replicas on one disk share: the store, the map, the way out, and the disk's budgets. */
final class Host {
    /** More than a disk takes in one tick. */
    private static final long AMPLE_BYTES = 2L << 30;

    private static final long MAX_BYTES_IN_READS = 64 << 20;

    private record Space(long freeBytes, long tick) {}

    final long id;
    final Self self;
    final Sizes sizes;
    final ObjectStore store;
    final Odometer odometer;
    final Executor loop;
    final DiskOutbox outbox;
    final Held held;
    final Unmended unmended = new Unmended();
    final RepairBudget repairBudget = new RepairBudget();

    ClusterMap map = ClusterMap.EMPTY;
    /** Of the mutations that this disk's heads have started and not yet acknowledged. */
    long bytesInFlight;
    /** Of the reads that wait for a mutation to be acknowledged. */
    long bytesInWaitingReads;

    long copiedBytes;
    /** Clients last heard before this epoch have been silent for long enough to be forgotten. */
    long silentBelowEpoch;

    private final Map<Long, Space> spaceInAcks = new HashMap<>();
    private long bytesInReads;
    private long ticks;
    private long freeBytes;
    private long lastQueryId;
    private long sampledEpoch;
    private long sampledAt;

    Host(Self self, ObjectStore store, Executor loop, DiskOutbox outbox, Held held) {
        this.id = store.diskId().getMostSignificantBits() ^ store.diskId().getLeastSignificantBits();
        this.self = self;
        this.sizes = self.sizes;
        this.store = store;
        this.odometer = new Odometer(store);
        this.loop = loop;
        this.outbox = outbox;
        this.held = held;
        this.sampledAt = self.now();
    }

    void tick() {
        ticks++;
        freeBytes = 0;
        repairBudget.tick();
        if (self.now() - sampledAt >= sizes.clientMemory().toNanos()) {
            silentBelowEpoch = sampledEpoch;
            sampledEpoch = map.epoch();
            sampledAt = self.now();
        }
    }

    /** Asks the file system only once a tick while space is ample. */
    long freeBytes() {
        if (freeBytes < AMPLE_BYTES) {
            freeBytes = store.freeBytes();
        }
        return freeBytes;
    }

    void heardFreeBytes(long disk, long bytes) {
        spaceInAcks.put(disk, new Space(bytes, ticks));
    }

    /** What another disk last said. Heartbeats lag, so they count only for a disk that has not just been written to. */
    long freeBytesOf(Long disk) {
        Space space = spaceInAcks.get(disk);
        return space != null && ticks - space.tick() < Timing.DISK_TICKS_PER_SECOND
                ? space.freeBytes()
                : self.freeBytes.getOrDefault(disk, Long.MAX_VALUE);
    }

    boolean mayRead() {
        return bytesInReads < MAX_BYTES_IN_READS;
    }

    /** Reads for a client, and counts the read against {@link #mayRead} until the store has answered. */
    void read(ObjectId object, ReadObject read, Consumer<ReadResult<List<ReferenceCounted>>> callback) {
        long bytes = (long) read.getLength() + Checksums.BLOCK_SIZE;
        bytesInReads += bytes;
        store.read(object, read.getOffset(), read.getLength(), result -> {
            if (!mayRead()) {
                loop.execute(held::retry);
            }
            bytesInReads -= bytes;
            callback.accept(result);
        });
    }

    /** True in one tick out of so many. */
    boolean every(int period) {
        return ticks % period == 0;
    }

    /** Differs from those of earlier processes too, whose answers may still be on their way. */
    long nextQueryId() {
        return StableHash.of(self.incarnation, ++lastQueryId);
    }

    /** Takes over the payload. */
    void send(long disk, long group, long version, ChainMessage.Builder message, List<ByteBuf> payload) {
        Node node = map.nodeOf(disk);
        if (node == null) {
            payload.forEach(ByteBuf::release);
            return;
        }
        StorageRequest notice = StorageRequest.newBuilder()
                .setEpoch(map.epoch())
                .setGroup(group)
                .setChainVersion(version)
                .setChain(message.setFrom(id))
                .build();
        outbox.send(node, disk, notice, payload);
    }

    void refuseStale(Request request) {
        request.fail(Failure.newBuilder()
                .setCode(ErrorCode.STALE_MAP)
                .setMessage("the group's chain has changed")
                .build());
    }
}
