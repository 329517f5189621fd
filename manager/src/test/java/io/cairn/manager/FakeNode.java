package io.cairn.manager;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.Role;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.SeatReport;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** A node that does at once whatever the map asks of it, except to finish copies. */
final class FakeNode {
    private static final AtomicLong IDS = new AtomicLong(1000);

    final String name;
    final String rack;
    final Set<String> suspects = new HashSet<>();
    final Set<Integer> forfeits = new HashSet<>();
    final List<Long> awaited = new ArrayList<>();
    List<Role> roles = Roles.ALL;
    long incarnation = IDS.incrementAndGet();
    long disk;
    long openingCounter;
    long counter;
    boolean running = true;
    boolean diskWorks = true;
    boolean diskIsOpening;
    boolean stopping;
    Map<Integer, Long> poolBytes = Map.of();
    long usedBytes = 1000;
    long freeBytes = 50L << 30;
    private boolean registered;

    /** The entry whose seats the node goes on holding, as if no later map had reached it. */
    Node stuckAt;

    FakeNode(String name, String rack) {
        this.name = name;
        this.rack = rack;
        // Placement follows from this, and must not depend on which tests ran before.
        this.disk = name.hashCode();
    }

    void restart() {
        incarnation = IDS.incrementAndGet();
        openingCounter = counter;
        running = true;
        stopping = false;
        registered = false;
    }

    void wipeDisk() {
        disk += 1L << Integer.SIZE;
        counter = 0;
    }

    Node entry() {
        return Node.newBuilder()
                .setName(name)
                .setHost("127.0.0.1")
                .setPort(name.hashCode() & 0xffff)
                .setRack(rack)
                .addAllRoles(roles)
                .build();
    }

    NodeReport report(ClusterMap map, Predicate<Integer> leads) {
        Node known = map.nodes().getOrDefault(name, Node.getDefaultInstance());
        registered |= known.getIncarnation() == incarnation;
        NodeReport.Builder report = NodeReport.newBuilder()
                .setNode(entry().toBuilder().setIncarnation(incarnation).setStopping(stopping))
                .setRegistered(registered)
                .setReplaces(known.getIncarnation())
                .addDisks(diskReport())
                .addAllAwaitedGroups(awaited);
        forfeits.removeIf(group -> Seats.isIn(Seat.State.JOINING, known, group));
        for (Seat seat : (stuckAt == null ? known : stuckAt).getSeatsList()) {
            SeatReport.Builder held = report.addSeatsBuilder().setGroup(seat.getGroup());
            if (forfeits.contains(seat.getGroup())) {
                held.setForfeit("its files are missing");
            } else {
                held.setStamp(1)
                        .setLineage(seat.getLineage())
                        .setLeads(leads.test(seat.getGroup()))
                        .setSettledEpoch(map.epoch());
            }
        }
        return report.build();
    }

    ChainReport chainReport(ClusterMap map, boolean finishesCopies) {
        ChainReport.Builder report = ChainReport.newBuilder()
                .setNode(name)
                .setIncarnation(incarnation)
                .addDisks(diskReport());
        suspects.forEach(peer -> report.putSuspects(peer, map.nodes().get(peer).getIncarnation()));
        for (Group group : map.groups().values()) {
            for (Member member : group.getMembersList()) {
                boolean adopts = member.getState() == Member.State.SERVING && !GroupHealth.isWritable(group);
                boolean catchesUp = member.getState() == Member.State.SYNCING && finishesCopies;
                if (member.getDisk() == disk && (adopts || catchesUp)) {
                    report.addEventsBuilder()
                            .setKind(adopts ? ChainEvent.Kind.ADOPTED : ChainEvent.Kind.CAUGHT_UP)
                            .setGroup(group.getId())
                            .setVersion(group.getVersion())
                            .setDisk(disk);
                }
            }
        }
        return report.build();
    }

    private DiskReport diskReport() {
        if (diskIsOpening) {
            return DiskReport.newBuilder()
                    .setPath("/disks/" + name)
                    .setOpening(true)
                    .build();
        }
        return DiskReport.newBuilder()
                .setId(disk)
                .setPath("/disks/" + name)
                .setUp(diskWorks)
                .setUsedBytes(usedBytes)
                .putAllPoolBytes(poolBytes)
                .setCapacityBytes(100L << 30)
                .setFreeBytes(freeBytes)
                .setCounter(counter)
                .setOpeningCounter(openingCounter)
                .build();
    }
}
