package io.cairn.storage.chain;

import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.storage.store.KeyValue;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.RecordChange;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The replicas on one disk. It belongs to the thread that owns the disk's store, and hands each request and message to
 * the {@link Part} that the disk plays in its group.
 */
public final class DiskService {
    private static final String FORMAT = "1";

    private final Host host;
    private final String path;
    private final Vitals vitals;
    private final Map<Long, Replica> replicas = new LinkedHashMap<>();
    private @Nullable Scrub scrub;
    private boolean stopped;

    /**
     * @param path what reports call the disk
     * @param loop runs tasks later, on the store's thread
     */
    public DiskService(Self self, String path, ObjectStore store, Executor loop, DiskOutbox outbox) throws IOException {
        checkFormat(store, path);
        this.host = new Host(self, store, loop, outbox, new Held(this::attempt));
        this.path = path;
        for (KeyValue state : store.scan(Records.STATES, Integer.MAX_VALUE)) {
            long group = Records.groupOf(state.key());
            replicas.put(group, new Replica(host, group));
        }
        this.vitals = new Vitals(report());
    }

    public Vitals vitals() {
        return vitals;
    }

    /** Scrubs the disk after a delay, from where it last was, and rests between passes. */
    public void startScrub(Duration delay, Duration rest) {
        scrub = new Scrub(host, replicas, delay, rest);
    }

    /** Takes a map that {@link NodeService#update} has accepted. */
    public void update(ClusterMap map) {
        host.map = map;
        for (Group group : stopped ? List.<Group>of() : map.groups().values()) {
            Replica replica = replicas.get(group.getId());
            if (replica == null && group.getMembersList().stream().anyMatch(member -> member.getDisk() == host.id)) {
                replica = new Replica(host, group.getId());
                replicas.put(group.getId(), replica);
            }
            if (replica != null) {
                replica.update(group);
            }
        }
        host.held.retry();
    }

    /** Takes a client's request, or a notice that the caller has made sure is from a node. */
    public void handle(StorageRequest message, Request request) throws CairnException {
        if (!message.hasChain()) {
            Validation.check(message, request.payload());
        }
        if (isAhead(message)) {
            host.outbox.wantMap(message.getEpoch());
        }
        if (!message.hasChain() || message.getChain().hasForward()) {
            host.repairBudget.clientsAreActive();
        }
        host.held.serveOrHold(message, request);
    }

    /** Call this every {@link Timing#DISK_TICK}, and do not make up for ticks that were missed. */
    public void tick() {
        host.tick();
        host.held.tick();
        if (stopped) {
            return;
        }
        replicas.values().removeIf(Replica::isGone);
        replicas.values().forEach(Replica::tick);
        if (scrub != null) {
            scrub.tick();
        }
        if (host.store.hasProgressed()) {
            vitals.beat();
        }
        if (host.every(Timing.DISK_TICKS_PER_SECOND / 2)) {
            host.odometer.advance();
            vitals.renew(report());
        }
    }

    /** Serves no more, because the store has failed or is about to be closed. */
    public void stop() {
        stopped = true;
        vitals.fail();
        replicas.values().forEach(Replica::stop);
        replicas.clear();
        host.held.retry();
    }

    private Held.Attempt attempt(StorageRequest message, Request request) {
        Group group = host.map.groups().get(message.getGroup());
        long version = group == null ? 0 : group.getVersion();
        Replica replica = replicas.get(message.getGroup());
        Part part = replica == null ? Part.NONE : replica.part();
        if (message.hasChain()) {
            if (message.getChainVersion() > version) {
                return stopped ? Held.Attempt.DONE : Held.Attempt.EARLY;
            }
            if (message.getChain().hasRecall()) {
                surrender(message);
            } else if (message.getChainVersion() == version) {
                part.receive(message.getChain(), request.payload());
            }
        } else if (stopped) {
            request.fail(ErrorCode.UNAVAILABLE, "the disk at " + path + " is out of service");
        } else if (isAhead(message)) {
            return Held.Attempt.EARLY;
        } else if (group == null || message.getChainVersion() != version) {
            host.refuseStale(request);
        } else {
            return part.serve(message, request);
        }
        return Held.Attempt.DONE;
    }

    private boolean isAhead(StorageRequest message) {
        return Long.compareUnsigned(message.getEpoch(), host.map.epoch()) > 0;
    }

    private void surrender(StorageRequest recall) {
        ChainMessage.Builder surrender = ChainMessage.newBuilder().setSurrender(true);
        host.send(recall.getChain().getFrom(), recall.getGroup(), recall.getChainVersion(), surrender, List.of());
    }

    private DiskReport report() {
        return DiskReport.newBuilder()
                .setId(host.id)
                .setPath(path)
                .setUp(true)
                .setUsedBytes(host.store.usedBytes())
                .setCapacityBytes(host.store.capacityBytes())
                .setFreeBytes(host.store.freeBytes())
                .setCounter(host.odometer.durable())
                .setOpeningCounter(host.odometer.opening())
                .setSyncingGroups((int)
                        replicas.values().stream().filter(Replica::isSyncing).count())
                .setCopiedBytes(host.copiedBytes)
                .setDamaged(!host.unmended.isEmpty())
                .build();
    }

    private static void checkFormat(ObjectStore store, String path) throws IOException {
        ByteString found = store.get(Records.FORMAT);
        if (found == null) {
            RecordChange format = new RecordChange.Put(Records.FORMAT, ByteString.copyFromUtf8(FORMAT));
            store.commit(List.of(), List.of(format), () -> {});
        } else if (!found.toStringUtf8().equals(FORMAT)) {
            throw new IOException("%s has replication records of format %s, but this Cairn reads format %s. Upgrade it."
                    .formatted(path, found.toStringUtf8(), FORMAT));
        }
    }
}
