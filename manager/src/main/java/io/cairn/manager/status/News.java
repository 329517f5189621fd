package io.cairn.manager.status;

import io.cairn.manager.member.Reports;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Shard;
import java.util.function.Function;

/** Tells the event log how each committed epoch differs from the one before: in nodes, disks and redundancy. */
public final class News {
    private final Reports reports;
    private final Function<String, String> whyDown;
    private ClusterMap before;
    private Redundancy redundancy;

    /** Of the groups that have ever been active, since the others have had no data to lose. */
    private record Redundancy(int lacking, int copying, int lost, int groups) {
        static Redundancy of(ClusterMap map) {
            Census census = Census.of(map);
            long fresh = map.groups().values().stream()
                    .filter(group -> group.getActiveVersion() == 0)
                    .count();
            return new Redundancy(
                    Math.max(0, census.degraded() - (int) fresh),
                    census.copying(),
                    census.lost().size(),
                    census.groups());
        }
    }

    private boolean repairing;

    /** {@code whyDown} completes "a node is down: ". */
    public News(ClusterMap start, Reports reports, Function<String, String> whyDown) {
        this.before = start;
        this.redundancy = Redundancy.of(start);
        this.reports = reports;
        this.whyDown = whyDown;
    }

    public void tell(ClusterMap after) {
        after.nodes().values().forEach(this::ofNode);
        before.nodes().keySet().stream()
                .filter(name -> !after.nodes().containsKey(name))
                .forEach(name -> Events.NODE.info(name + " has left the cluster"));
        after.disks().values().forEach(disk -> ofDisk(disk, after));
        after.shards().values().forEach(this::ofShard);
        ofRedundancy(Redundancy.of(after));
        before = after;
    }

    private void ofNode(Node node) {
        String name = node.getName();
        Node old = before.nodes().getOrDefault(name, Node.getDefaultInstance());
        if (node.getIncarnation() != old.getIncarnation()) {
            String address = node.getHost() + ":" + node.getPort();
            Events.NODE.info(
                    old.getIncarnation() == 0
                            ? name + " has joined the cluster, at " + address + " in rack " + node.getRack()
                            : name + " has started again, at " + address);
        } else if (node.getUp() && !old.getUp()) {
            Events.NODE.info(name + " is up");
        }
        if (node.getStopping() && !old.getStopping()) {
            Events.NODE.info(name + " was told to stop, and hands over its work");
        }
        if (node.getDraining() != old.getDraining()) {
            Events.NODE.info(name
                    + (node.getDraining()
                            ? " is to leave the cluster, as an administrator asked"
                            : " stays after all"));
        }
        if (old.getUp() && !node.getUp() && !node.getStopping()) {
            Events.NODE.warn(name + " is down: " + whyDown.apply(name));
        }
        if (node.getOut() && !old.getOut() && !node.getDraining()) {
            Events.NODE.warn(name + " is out: it has stayed away past the grace period, so others take its place");
        }
    }

    /** The disks of a node that is down go and come with it, which is no news of their own. */
    private void ofDisk(Disk disk, ClusterMap after) {
        Disk old = before.disks().get(disk.getId());
        Node node = after.nodes().getOrDefault(disk.getNode(), Node.getDefaultInstance());
        if (old == null) {
            Events.DISK.info(nameOf(disk) + " has been added, with " + disk.getWeight() + " GiB");
        } else if (node.getUp() && disk.getOut() && !old.getOut()) {
            Events.DISK.warn(nameOf(disk) + " is given up, as it has failed or is gone. Other disks take its place.");
        } else if (node.getUp() && old.getUp() && !disk.getUp()) {
            Events.DISK.warn(nameOf(disk) + " is down: it has failed, hangs or is still opening");
        } else if (node.getUp() && disk.getUp() && !old.getUp()) {
            Events.DISK.info(nameOf(disk) + " is back in service");
        }
    }

    private void ofShard(Shard shard) {
        Shard old = before.shards().get(shard.getId());
        if (old == null && shard.getId() != Defaults.ROOT_SHARD) {
            Events.PLACEMENT.info("Metadata shard %s has been founded on %s"
                    .formatted(shard.getId(), String.join(", ", shard.getMembersList())));
        } else if (old != null && old.getDormant() != shard.getDormant()) {
            Events.PLACEMENT.info(
                    "Metadata shard " + shard.getId() + (shard.getDormant() ? " is retired" : " is in use again"));
        }
    }

    private void ofRedundancy(Redundancy now) {
        if (now.lost() > redundancy.lost()) {
            Events.DAMAGE.error(now.lost() + " placement groups have no current copy left: their disks are all gone");
        }
        if (now.lacking() > 0 && redundancy.lacking() == 0) {
            Events.REPAIR.warn(now.lacking() + " of " + now.groups() + " placement groups lack copies");
        } else if (now.lacking() == 0 && redundancy.lacking() > 0) {
            Events.REPAIR.info("All data has its full redundancy again");
        }
        boolean repairs = now.lacking() > 0 && (repairing || now.copying() > 0);
        if (repairs && !repairing) {
            Events.REPAIR.info("Repair has begun, with the groups that have the fewest copies");
        }
        repairing = repairs;
        redundancy = now;
    }

    private String nameOf(Disk disk) {
        String path = reports.of(disk.getNode()).getDisksList().stream()
                .filter(report -> report.getId() == disk.getId())
                .map(DiskReport::getPath)
                .findAny()
                .orElse(Long.toHexString(disk.getId()));
        return "The disk " + path + " of " + disk.getNode();
    }
}
