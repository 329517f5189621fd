package io.cairn.client.cluster;

import com.google.protobuf.Parser;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.Reply;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.StorageRequest;
import io.netty.buffer.ByteBuf;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The calls in flight to disks. A slow call is not sent again, which would only add load. Instead the map is watched,
 * and the call is given up when its chain has changed.
 */
final class DiskCalls {
    private static final Duration ATTEMPT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration CHECK_PERIOD = Duration.ofMillis(50);
    /** A call is slow after this long if not a byte comes from its disk meanwhile. */
    private static final long SILENCE_NANOS = Duration.ofMillis(150).toNanos();

    private static final long SLOW_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long AVOID_NANOS = Duration.ofSeconds(5).toNanos();

    /** Where a call goes, and what to do once if it is slow. */
    record Target(Group group, long disk, Retrier.Attempt attempt, Runnable onSlow) {}

    private static final class Pending {
        final Target target;
        final Endpoint endpoint;
        final DiskState disk;
        final CompletableFuture<?> reply;
        final long sentAt = System.nanoTime();
        boolean slow;

        Pending(Target target, Endpoint endpoint, DiskState disk, CompletableFuture<?> reply) {
            this.target = target;
            this.endpoint = endpoint;
            this.disk = disk;
            this.reply = reply;
        }
    }

    private static final class DiskState {
        int inFlight;
        /** When the latest call that has been answered was sent. */
        long answeredUpTo = System.nanoTime();

        long avoidUntil = answeredUpTo;

        /** Loopback has no link to be slow. */
        final boolean isRemote;

        DiskState(Endpoint endpoint) {
            InetAddress address = new InetSocketAddress(endpoint.host(), endpoint.port()).getAddress();
            isRemote = address == null || !address.isLoopbackAddress();
        }
    }

    final Speedometer reading = new Speedometer();
    final Speedometer writing = new Speedometer();

    private final Dialer dialer;
    private final MapCache maps;
    private final Node self;
    private final Set<Pending> pending = new LinkedHashSet<>();
    private final Map<Long, DiskState> disks = new HashMap<>();

    DiskCalls(ClientLoop loop, Dialer dialer, MapCache maps, Node self) {
        this.self = self;
        this.dialer = dialer;
        this.maps = maps;
        loop.every(CHECK_PERIOD, this::noticeSlowCalls);
        maps.onChange(this::abandonOutdatedCalls);
    }

    /** Lower is better: the calls that wait at a disk, and far more if it has lately failed this client. */
    int burden(long disk) {
        DiskState state = disks.get(disk);
        if (state == null) {
            return 0;
        }
        return state.inFlight + (System.nanoTime() - state.avoidUntil < 0 ? 1 << 20 : 0);
    }

    /** Takes over the payload. */
    <T> CompletableFuture<Reply<T>> call(
            Target target, StorageRequest.Builder request, List<ByteBuf> payload, Parser<T> answer) {
        ClusterMap map = maps.current();
        Node node = map.nodeOf(target.disk());
        if (node == null) {
            payload.forEach(ByteBuf::release);
            return Futures.failed(ErrorCode.STALE_MAP, "the disk has left the cluster");
        }
        request.setEpoch(map.epoch())
                .setTrace(target.attempt().trace())
                .setGroup(target.group().getId())
                .setChainVersion(target.group().getVersion());
        Endpoint endpoint = Endpoint.between(self, node, Service.SERVICE_STORAGE, target.disk());
        int sent = payload.stream().mapToInt(ByteBuf::readableBytes).sum();
        CompletableFuture<Reply<T>> reply = dialer.call(
                endpoint, request.build(), payload, answer, target.attempt().atMost(ATTEMPT_TIMEOUT));
        DiskState disk = disks.computeIfAbsent(target.disk(), id -> new DiskState(endpoint));
        Pending call = new Pending(target, endpoint, disk, reply);
        disk.inFlight++;
        pending.add(call);
        Speedometer meter = request.hasMutation() ? writing : reading;
        Speedometer.Start start = disk.isRemote ? meter.start(call.sentAt) : null;
        return reply.whenComplete((answered, thrown) -> {
            pending.remove(call);
            disk.inFlight--;
            if (thrown == null) {
                disk.answeredUpTo = Math.max(disk.answeredUpTo, call.sentAt);
                if (start != null) {
                    meter.finish(start, sent + answered.payload().readableBytes(), System.nanoTime());
                }
            } else if (CairnException.from(thrown).code() == ErrorCode.UNAVAILABLE) {
                disk.avoidUntil = System.nanoTime() + AVOID_NANOS;
                maps.waitsFor(target.group());
            }
        });
    }

    private void noticeSlowCalls() {
        long now = System.nanoTime();
        for (Pending call : List.copyOf(pending)) {
            long age = now - call.sentAt;
            boolean silent = Math.min(age, dialer.silenceNanos(call.endpoint)) > SILENCE_NANOS;
            if (silent) {
                call.disk.avoidUntil = now + AVOID_NANOS;
            }
            if (silent || age > SLOW_NANOS) {
                maps.waitsFor(call.target.group());
                maps.refresh();
                // A call that only waits its turn on a slow link would wait longer if others were asked too.
                if (!call.slow && (silent || call.disk.answeredUpTo > call.sentAt)) {
                    call.slow = true;
                    call.target.onSlow().run();
                }
            }
        }
    }

    private void abandonOutdatedCalls() {
        ClusterMap map = maps.current();
        disks.keySet().retainAll(map.disks().keySet());
        for (Pending call : List.copyOf(pending)) {
            Group now = map.groups().get(call.target.group().getId());
            if (now == null || now.getVersion() != call.target.group().getVersion()) {
                call.reply.completeExceptionally(new CairnException(ErrorCode.STALE_MAP, "the chain has changed"));
            }
        }
    }
}
