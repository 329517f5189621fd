package io.cairn.storage.chain;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ReplicaState;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.storage.store.KeyValue;
import io.cairn.storage.store.ObjectStore;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The replicas on one disk. It belongs to the thread that owns the disk's store, and hands each request and message to
 * the {@link Part} that the disk plays in its group.
 */
public final class DiskService {
    private final Host host;
    private final String path;
    private final Vitals vitals;
    private final Map<Long, Replica> replicas = new LinkedHashMap<>();
    private @Nullable Scrub scrub;
    private long reportedAt;
    private boolean stopped;

    /**
     * @param path what reports call the disk
     * @param loop runs tasks later, on the store's thread
     */
    public DiskService(Self self, String path, ObjectStore store, Executor loop, DiskOutbox outbox) {
        this.host = new Host(self, store, loop, outbox, new Held(this::attempt));
        this.path = path;
        this.reportedAt = self.now();
        for (KeyValue state : store.scan(Records.STATES, Integer.MAX_VALUE)) {
            long group = Records.groupOf(state.key());
            replicas.put(group, new Replica(host, group));
        }
        this.vitals = new Vitals(report());
    }

    public Vitals vitals() {
        return vitals;
    }

    /** Some of the objects that have damage which no peer could mend. Any thread may ask. */
    public List<ObjectId> unmended() {
        return host.unmended.objects();
    }

    /** Where each copy on the disk stands, by its group. */
    public Map<Long, ReplicaState> states() {
        return host.store.scan(Records.STATES, Integer.MAX_VALUE).stream()
                .collect(Collectors.toMap(
                        state -> Records.groupOf(state.key()),
                        state -> Records.parse(ReplicaState.parser(), state.value())));
    }

    /** Scrubs the disk after a delay, from where it last was, and rests between passes. */
    public void startScrub(Duration delay, Duration rest) {
        scrub = new Scrub(host, replicas, delay, rest);
    }

    /** Takes a map that {@link NodeService#update} has accepted. */
    public void update(ClusterMap map) {
        host.map = map;
        List.copyOf(replicas.values()).forEach(this::followSplits);
        for (Group group : stopped ? List.<Group>of() : map.groups().values()) {
            Replica replica = replicas.get(group.getId());
            if (replica == null && isToHold(group)) {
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
        Replica replica = replicas.get(message.getGroup());
        if (replica != null) {
            replica.popularity.count(message, request);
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
        dropGone();
        replicas.values().forEach(Replica::tick);
        if (scrub != null) {
            scrub.tick();
        }
        if (host.store.hasProgressed()) {
            vitals.beat();
        }
        if (host.every(Timing.DISK_TICKS_PER_SECOND / 2)) {
            host.odometer.advance();
            long now = host.self.now();
            replicas.values().forEach(replica -> replica.popularity.age(now - reportedAt));
            reportedAt = now;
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

    private void followSplits(Replica replica) {
        if (isInMap(replica)) {
            return;
        }
        Group whole = host.map.groupAround(replica.id());
        if (whole != null) {
            replica.update(whole);
        } else if (host.map.isSplit(replica.id())) {
            replicas.remove(replica.id().encode());
            for (Replica half : replica.split()) {
                replicas.put(half.id().encode(), half);
                followSplits(half);
            }
        }
    }

    private boolean isInMap(Replica replica) {
        return host.map.groups().containsKey(replica.id().encode());
    }

    private void dropGone() {
        boolean freesWhole = replicas.values().stream().anyMatch(replica -> replica.isGone() && !isInMap(replica));
        replicas.values().removeIf(Replica::isGone);
        if (freesWhole) {
            update(host.map);
        }
    }

    /** A map that has gone back to before a split gets no second copy of the same objects, which it might empty. */
    private boolean isToHold(Group group) {
        return group.getMembersList().stream().anyMatch(member -> member.getDisk() == host.id)
                && replicas.values().stream().map(Replica::id).noneMatch(GroupId.decode(group.getId())::contains);
    }

    private Held.Attempt attempt(StorageRequest message, Request request) {
        Group group = host.map.groups().get(message.getGroup());
        long version = group == null ? 0 : group.getVersion();
        Replica replica = replicas.get(message.getGroup());
        Part part = replica == null ? Part.NONE : replica.part();
        if (message.hasChain()) {
            if (message.getChainVersion() > version) {
                return stopped || !isAhead(message) ? Held.Attempt.DONE : Held.Attempt.EARLY;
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
        DiskReport.Builder report = DiskReport.newBuilder();
        Popularity.report(
                replicas.values().stream().map(replica -> replica.popularity).toList(), report);
        return report.setId(host.id)
                .setPath(path)
                .setUp(true)
                .setUsedBytes(host.store.usedBytes())
                .putAllPoolBytes(host.store.usedBytesByPool())
                .setCapacityBytes(host.store.capacityBytes())
                .setFreeBytes(host.store.freeBytes())
                .setCounter(host.odometer.durable())
                .setOpeningCounter(host.odometer.opening())
                .setCopiedBytes(host.copiedBytes)
                .setDamaged(!host.unmended.isEmpty())
                .build();
    }
}
