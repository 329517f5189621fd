package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.transport.Reply;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.ObjectVersion;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.StorageRequest;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads verified bytes of objects, from any thread. Another replica is asked when one is slow, down or wrong. */
public final class ObjectReader {
    private static final Retrier.Goal GOAL = new Retrier.Goal("a replica of the data", false);
    /** An overwrite can also change bytes on their way out, so one round of mismatches does not prove damage. */
    private static final int ROUNDS_TO_PROVE_DAMAGE = 4;
    /** Reads go to the head, which alone keeps new data cached, until another replica has this many fewer waiting. */
    private static final int LOYALTY = 16;

    /** By then the map has been asked for again, so a group that has come back is not called lost. */
    private static final int ROUNDS_TO_PROVE_LOSS = 8;

    /** What an object has of a range, which is less than was asked for past its end. The receiver releases it. */
    public record Found(boolean exists, int objectLength, ObjectVersion version, ByteBuf data) {}

    private final ClientLoop loop;
    private final Retrier retrier;
    private final MapCache maps;
    private final DiskCalls calls;

    ObjectReader(ClientLoop loop, Retrier retrier, MapCache maps, DiskCalls calls) {
        this.loop = loop;
        this.retrier = retrier;
        this.maps = maps;
        this.calls = calls;
    }

    public CompletableFuture<Found> read(ObjectId object, int offset, int length) {
        ReadObject read = ReadObject.newBuilder()
                .setObject(Chains.nameOf(object))
                .setOffset(offset)
                .setLength(length)
                .build();
        return loop.submit(() -> retrier.run(GOAL, attempt -> {
            Group group = maps.current().groupOf(object);
            List<Long> replicas = Chains.serving(group);
            if (group != null
                    && attempt.number() >= ROUNDS_TO_PROVE_LOSS
                    && maps.current().isLost(group)) {
                return Futures.failed(
                        ErrorCode.EIO,
                        "the disks that held this data are all gone. Run 'cairn fsck' to list what is affected.");
            }
            if (group == null || replicas.isEmpty()) {
                return Chains.noReplica();
            }
            Round round = new Round(read, group, replicas, attempt);
            round.askNext();
            return round.result;
        }));
    }

    /** Asks each replica at most once, and takes the first good answer. */
    private final class Round {
        final CompletableFuture<Found> result = new CompletableFuture<>();
        private final ReadObject read;
        private final Group group;
        private final List<Long> unasked;
        private final Retrier.Attempt attempt;
        private final List<CompletableFuture<?>> mendings = new ArrayList<>();
        private int awaited;
        /** Why a replica that may yet have good bytes did not answer. */
        private @Nullable CairnException hope;

        Round(ReadObject read, Group group, List<Long> replicas, Retrier.Attempt attempt) {
            this.read = read;
            this.group = group;
            this.unasked = replicas;
            this.attempt = attempt;
        }

        void askNext() {
            if (unasked.isEmpty() || result.isDone()) {
                return;
            }
            awaited++;
            DiskCalls.Target target = new DiskCalls.Target(group, takeLeastBurdened(), attempt, this::askNext);
            Futures.when(
                    calls.call(target, StorageRequest.newBuilder().setRead(read), List.of(), ObjectData.parser()),
                    reply -> answered(target, reply),
                    this::failed);
        }

        private long takeLeastBurdened() {
            int best = 0;
            for (int i = 1; i < unasked.size(); i++) {
                if (calls.burden(unasked.get(i)) + LOYALTY < calls.burden(unasked.get(best))) {
                    best = i;
                }
            }
            return unasked.remove(best);
        }

        private void answered(DiskCalls.Target target, Reply<ObjectData> reply) {
            ObjectData header = reply.message();
            ByteBuf data = reply.payload();
            int skipped = read.getOffset() - header.getOffset();
            int length = Math.max(0, Math.min(read.getLength(), header.getObjectLength() - read.getOffset()));
            boolean whole = length == 0 || (skipped >= 0 && skipped + length <= data.readableBytes());
            if (!whole || !Checksums.match(header.getChecksums(), header.getOffset(), data)) {
                data.release();
                mendings.add(Replicas.check(calls, target, read));
                failed(new CairnException(ErrorCode.BAD_CHECKSUM, "the data does not match its checksum"));
            } else if (!result.complete(new Found(
                    header.getExists(),
                    header.getObjectLength(),
                    header.getVersion(),
                    data.slice(length == 0 ? 0 : skipped, length)))) {
                data.release();
            }
        }

        private void failed(CairnException failure) {
            awaited--;
            ErrorCode code = failure.code();
            if (code == ErrorCode.UNAVAILABLE) {
                hope = failure;
            } else if (code != ErrorCode.BAD_CHECKSUM && code != ErrorCode.EIO) {
                result.completeExceptionally(failure);
            }
            askNext();
            if (awaited == 0) {
                // Replicas that are damaged in different blocks can serve the next round, once they have mended.
                CairnException outcome = hope != null ? hope : verdict(failure);
                Futures.after(Futures.all(mendings), () -> result.completeExceptionally(outcome));
            }
        }

        private CairnException verdict(CairnException last) {
            if (attempt.number() < ROUNDS_TO_PROVE_DAMAGE) {
                return new CairnException(ErrorCode.BAD_CHECKSUM, last.failure().getMessage());
            }
            return new CairnException(
                    ErrorCode.EIO,
                    "every replica that is up is damaged here (%s). Run 'cairn fsck --data' to list what is affected."
                            .formatted(last.getMessage()));
        }
    }
}
