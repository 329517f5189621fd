package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Lease;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.Recall;
import io.cairn.protocol.wire.Referral;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Shards that keep sessions and leases, and answer all else as a test says. Time passes only when the test lets it. */
public final class FakeShards implements Backend {
    /** Every shard's leases have this id, as real ones may. */
    public static final long LEASE = 7;

    private static final Duration ROUND_TRIP = Duration.ofMillis(1);
    private static final Duration POLL = Duration.ofMillis(100);

    public record Sent(int shard, MetadataRequest request) {}

    public interface Script {
        MetadataReply.Builder answer(int shard, MetadataRequest request) throws CairnException;
    }

    private record Timer(long at, long order, CompletableFuture<Boolean> passed) {}

    /** Without the leases' polls. */
    public final List<Sent> sent = new ArrayList<>();

    public final Set<Integer> inMap = new HashSet<>(Set.of(1, 2, 3));
    public final Set<Integer> unreachable = new HashSet<>();

    /** The files that a shard does not have when a renewal calls them open. */
    public final Set<Long> absent = new HashSet<>();

    public Script script = (shard, request) -> MetadataReply.newBuilder();

    private final Router router = new Router(this);
    private final Queue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::at).thenComparingLong(Timer::order));
    private final Map<Integer, Session> sessions = new HashMap<>();
    private final Map<Integer, List<Recall>> recalls = new HashMap<>();
    private final Set<Long> fenced = new HashSet<>();
    private long now;
    private long counter;

    public static CairnException elsewhere(Referral.Builder referral) {
        return new CairnException(Failure.newBuilder()
                .setCode(ErrorCode.ELSEWHERE)
                .setReferral(referral)
                .build());
    }

    public void pass(Duration time) {
        long end = now + time.toNanos();
        while (!timers.isEmpty() && timers.peek().at() <= end) {
            Timer timer = timers.remove();
            now = timer.at();
            timer.passed().complete(true);
        }
        now = end;
    }

    public <T> T await(CompletableFuture<T> future) {
        for (int millis = 0; !future.isDone(); millis++) {
            if (millis > 2 * timeout().toMillis()) {
                throw new AssertionError("no answer");
            }
            pass(ROUND_TRIP);
        }
        return future.join();
    }

    public void recall(int shard, Recall.Builder recall) {
        recalls.computeIfAbsent(shard, none -> new ArrayList<>()).add(recall.build());
    }

    public void fence(int shard) {
        fenced.add(sessions.get(shard).id());
    }

    public List<Integer> visited() {
        return sent.stream().map(Sent::shard).toList();
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public long wallTime() {
        return now;
    }

    @Override
    public Duration timeout() {
        return Duration.ofSeconds(30);
    }

    @Override
    public Identity identity() {
        return Identity.newBuilder().setAdministrator(true).build();
    }

    @Override
    public <T> CompletableFuture<T> submit(Supplier<CompletableFuture<T>> work) {
        return work.get();
    }

    @Override
    public CompletableFuture<?> delay(Duration duration) {
        Timer timer = new Timer(now + duration.toNanos(), counter++, new CompletableFuture<>());
        timers.add(timer);
        return timer.passed();
    }

    @Override
    public boolean hasShard(int shard) {
        return inMap.contains(shard);
    }

    @Override
    public CompletableFuture<MetadataReply> ask(int shard, MetadataRequest.Builder request) {
        boolean waits = request.hasRenewLease() && !request.getRenewLease().getAtOnce();
        return deliver(shard, request.build(), waits ? POLL : ROUND_TRIP);
    }

    @Override
    public CompletableFuture<MetadataReply> read(int shard, MetadataRequest.Builder request) {
        return ask(shard, request);
    }

    @Override
    public CompletableFuture<Session> session(int shard) {
        return CompletableFuture.completedFuture(sessions.compute(
                shard,
                (same, open) -> open != null && !open.isEnded()
                        ? open
                        : new Session(
                                ((shard - 1L) << 48) + ++counter,
                                (request, id) -> Forgotten.judge(1, ask(shard, request.setId(id.get()))))));
    }

    @Override
    public Router router() {
        return router;
    }

    @Override
    public CompletableFuture<ObjectReader.Found> readObject(Pass pass, ObjectId object, int offset, int length) {
        return Futures.failed(ErrorCode.EIO, "there are no disks");
    }

    @Override
    public Pace pace() {
        return Pace.FULL;
    }

    @Override
    public CompletableFuture<MutationDone> mutate(Pass pass, ObjectId object, Mutation.Builder mutation, ByteBuf data) {
        data.release();
        return delay(ROUND_TRIP).thenApply(passed -> MutationDone.getDefaultInstance());
    }

    private CompletableFuture<MetadataReply> deliver(int shard, MetadataRequest request, Duration latency) {
        return delay(latency).thenCompose(passed -> {
            if (unreachable.contains(shard)) {
                return deliver(shard, request, POLL);
            }
            try {
                return CompletableFuture.completedFuture(answer(shard, request).build());
            } catch (CairnException e) {
                return CompletableFuture.failedFuture(e);
            }
        });
    }

    private MetadataReply.Builder answer(int shard, MetadataRequest request) throws CairnException {
        if (fenced.contains(request.getHolder())
                || fenced.contains(request.getId().getClient())) {
            throw new CairnException(ErrorCode.FORGOTTEN, "the session has ended");
        }
        if (request.hasRenewLease()) {
            Lease.Builder lease = Lease.newBuilder()
                    .setId(LEASE)
                    .addAllAbsent(request.getRenewLease().getOpenList().stream()
                            .filter(absent::contains)
                            .toList())
                    .setRenewed(request.getRenewLease().getLease() == LEASE)
                    .addAllRecalls(recalls.getOrDefault(shard, List.of()));
            recalls.remove(shard);
            return MetadataReply.newBuilder().setLease(lease);
        }
        sent.add(new Sent(shard, request));
        return request.getOperationCase() == MetadataRequest.OperationCase.OPERATION_NOT_SET
                ? MetadataReply.newBuilder()
                : script.answer(shard, request);
    }
}
