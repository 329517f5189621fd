package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.token.Permits;
import io.cairn.protocol.transport.Reply;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.ObjectVersion;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.Token;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Reads verified bytes of objects, from any thread. Another replica is asked when one is slow, down or wrong. */
public final class ObjectReader {
    private static final Retrier.Goal GOAL = new Retrier.Goal("a replica of the data", false);
    /** An overwrite can also change bytes on their way out, so one round of mismatches does not prove damage. */
    static final int ROUNDS_TO_PROVE_DAMAGE = 4;
    /**
     * Reads go to the head, which alone keeps new data cached, until another replica has this many fewer waiting. Those
     * of a hot group go to any replica with the fewest.
     */
    private static final int LOYALTY = 16;

    /** A read that would keep the link busy for longer than so many slices do is worth a miss in a replica's cache. */
    private static final int SLICES_WORTH_SPREADING = 8;

    /** By then the map has been asked for again, so a group that has come back is not called lost. */
    static final int ROUNDS_TO_PROVE_LOSS = 8;

    /** What an object has of a range, which is less than was asked for past its end. The receiver releases it. */
    public record Found(boolean exists, int objectLength, ObjectVersion version, ByteBuf data) {
        public static final Found ABSENT =
                new Found(false, 0, ObjectVersion.getDefaultInstance(), Unpooled.EMPTY_BUFFER);
    }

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

    public CompletableFuture<Found> read(Pass pass, ObjectId object, int offset, int length) {
        ReadObject read = ReadObject.newBuilder()
                .setObject(Chains.nameOf(object))
                .setOffset(offset)
                .setLength(length)
                .build();
        Pass.Need need = new Pass.Need(false, permit -> Permits.coverRead(permit, object.pool(), read));
        return loop.submit(() -> retrier.run(
                GOAL,
                attempt -> pass.show(
                        need,
                        token -> Code.isShard(object.pool())
                                ? ShardRead.attempt(maps, calls, object, read, token, attempt)
                                : askReplicas(object, read, token, attempt))));
    }

    private CompletableFuture<Found> askReplicas(
            ObjectId object, ReadObject read, Token token, Retrier.Attempt attempt) {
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
        if (group.getReaders() > 0) {
            Collections.shuffle(replicas, ThreadLocalRandom.current());
        }
        int sliceBytes = calls.reading.pace().sliceBytes();
        if (replicas.size() == 1 || read.getLength() / sliceBytes < SLICES_WORTH_SPREADING) {
            return new Round(read, token, group, replicas, attempt).start();
        }
        SpreadRead.Source source = (replica, offset, length) -> {
            List<Long> order = new ArrayList<>(replicas);
            Collections.rotate(order, -replica);
            ReadObject slice =
                    read.toBuilder().setOffset(offset).setLength(length).build();
            return new Round(slice, token, group, order, attempt).start();
        };
        return SpreadRead.read(source, replicas.size(), read.getOffset(), read.getLength(), sliceBytes);
    }

    /** Takes over the payload. Null if that is not what the answer says. */
    static @Nullable Found verified(ReadObject read, Reply<ObjectData> reply) {
        ObjectData header = reply.message();
        ByteBuf data = reply.payload();
        int skipped = read.getOffset() - header.getOffset();
        int length = Math.max(0, Math.min(read.getLength(), header.getObjectLength() - read.getOffset()));
        boolean whole = length == 0 || (skipped >= 0 && skipped + length <= data.readableBytes());
        if (!whole || !Checksums.match(header.getChecksums(), header.getOffset(), data)) {
            data.release();
            return null;
        }
        return new Found(
                header.getExists(),
                header.getObjectLength(),
                header.getVersion(),
                data.slice(length == 0 ? 0 : skipped, length));
    }

    static CairnException mismatch() {
        return new CairnException(ErrorCode.BAD_CHECKSUM, "the data does not match its checksum");
    }

    /** Asks each replica at most once, and takes the first good answer. */
    private final class Round {
        private final CompletableFuture<Found> result = new CompletableFuture<>();
        private final ReadObject read;
        private final Token token;
        private final Group group;
        private final List<Long> unasked;
        private final Retrier.Attempt attempt;
        private final List<CompletableFuture<?>> mendings = new ArrayList<>();
        private int awaited;
        /** Why a replica that may yet have good bytes did not answer. */
        private @Nullable CairnException hope;

        Round(ReadObject read, Token token, Group group, List<Long> replicas, Retrier.Attempt attempt) {
            this.read = read;
            this.token = token;
            this.group = group;
            this.unasked = replicas;
            this.attempt = attempt;
        }

        CompletableFuture<Found> start() {
            askNext();
            return result;
        }

        private void askNext() {
            if (unasked.isEmpty() || result.isDone()) {
                return;
            }
            awaited++;
            DiskCalls.Target target = new DiskCalls.Target(group, takeLeastBurdened(), attempt, this::askNext);
            Futures.when(
                    calls.call(
                            target,
                            StorageRequest.newBuilder().setRead(read).setToken(token),
                            List.of(),
                            ObjectData.parser()),
                    reply -> answered(target, reply),
                    this::failed);
        }

        private long takeLeastBurdened() {
            int loyalty = group.getReaders() > 0 ? 0 : LOYALTY;
            int best = 0;
            for (int i = 1; i < unasked.size(); i++) {
                if (burden(unasked.get(i)) + loyalty < burden(unasked.get(best))) {
                    best = i;
                }
            }
            return unasked.remove(best);
        }

        /** A node that the manager spares is last in its chains, which says nothing where reads are spread. */
        private int burden(long disk) {
            Node node = group.getReaders() > 0 ? maps.current().nodeOf(disk) : null;
            return calls.burden(disk) + (node != null && node.getSpared() ? 1 : 0);
        }

        private void answered(DiskCalls.Target target, Reply<ObjectData> reply) {
            Found found = verified(read, reply);
            if (found == null) {
                mendings.add(Replicas.check(calls, target, read, token));
                failed(mismatch());
            } else if (!result.complete(found)) {
                found.data().release();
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
