package io.cairn.manager.status;

import static java.util.stream.Collectors.joining;

import io.cairn.manager.member.Reports;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.DiskStatus;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.protocol.wire.Shard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Says what is wrong and what to do about it: first the data, then the Raft groups, then nodes and disks. */
public final class Problems {
    private static final double NEARLY_FULL = 0.95;

    private final List<String> sentences = new ArrayList<>();
    private final ClusterMap map;
    private final Reports reports;

    Problems(ClusterMap map, Reports reports) {
        this.map = map;
        this.reports = reports;
    }

    /** For a seat whose files were wiped or put back from an older copy. */
    public static String forfeited(String node, SeatReport seat) {
        return ("On %s, %s, so it is not used. The other members of %s will refill it if a majority of them is well."
                        + " If not, stop the node and put the current files back.")
                .formatted(node, seat.getForfeit(), Seats.describe(seat.getGroup()));
    }

    List<String> sentences() {
        return sentences;
    }

    void ofData(Census census, int usableNodes) {
        int mostReplicas =
                map.pools().values().stream().mapToInt(Pool::getReplicas).max().orElse(0);
        if (census.groups() == 0) {
            say("The cluster is new, and waits for its nodes and their disks. If this lasts, look at their logs.");
        }
        if (census.lostWithData() > 0) {
            say(
                    "%s has no current copy left, and cannot be read. Bring back the nodes or disks that held it. If"
                            + " they are gone for good, 'cairn fsck' names the damaged files and can accept the loss.",
                    share(census.lostWithData(), census));
        }
        if (census.unreadable() > 0) {
            say(
                    "%s cannot be used just now. If this lasts, start the nodes that are down.",
                    share(census.unreadable(), census));
        }
        if (census.vacant() > 0) {
            say(
                    "New files with one replica may have to wait, as a disk for them is down. It held none.%s",
                    census.lost().isEmpty() ? "" : " If it is gone for good, run 'cairn fsck --accept-loss'.");
        }
        if (census.switching() > 0) {
            say("%s is changing disks, which takes a moment and needs no help.", share(census.switching(), census));
        }
        if (census.readOnly() > 0) {
            say("%s can be read but not written, until it has a second copy.", share(census.readOnly(), census));
        }
        if (census.oneCopy() > 0) {
            say("%s is at risk: only one disk serves it.", share(census.oneCopy(), census));
        }
        if (census.copying() > 0 && census.degraded() > 0) {
            say(
                    "Repair is under way and needs no help: %d of %d placement groups have all their copies, and %d"
                            + " are being copied.",
                    census.groups() - census.degraded(), census.groups(), census.copying());
        } else if (census.degraded() > 0 && usableNodes < mostReplicas) {
            say(
                    "Data has fewer than %d copies, as each needs a node of its own with a working disk, and there %s."
                            + " Start or add nodes, and repair follows by itself.",
                    mostReplicas, usableNodes == 1 ? "is only one" : "are only " + usableNodes);
        } else if (census.degraded() > 0) {
            say(
                    "%s has fewer copies than it should, until its disks return or are replaced.",
                    share(census.degraded(), census));
        }
    }

    /** For the groups of one code. */
    void ofCoded(Code code, List<CodedGroup> groups, int usableNodes) {
        int margin = groups.stream().mapToInt(CodedGroup::margin).min().orElseThrow();
        if (margin < 0 || margin == code.parity()) {
            return;
        }
        String next = "They return with their disks, or are rebuilt once those are given up.";
        if (groups.stream().flatMap(coded -> coded.positions().stream()).anyMatch(Group::getRebuilding)) {
            next = "They are being rebuilt.";
        } else if (usableNodes < code.width()) {
            next = "No more is coded, and nothing rebuilt, until " + code.width() + " nodes have a working disk.";
        }
        say(
                "Some data that is coded %s lacks %d of its shards, and can lose %s more. %s",
                code, code.parity() - margin, margin == 0 ? "no" : margin, next);
    }

    void ofShards() {
        if (map.shards().values().stream().anyMatch(Shard::getSolitary)) {
            say(
                    "Each metadata shard is set to have one member, which suits only a benchmark: losing a node loses names.");
        }
        if (map.shards().values().stream().anyMatch(Shard::getKeepsGarbage)) {
            say("No space is freed, since the metadata was restored from a backup. Check it with 'cairn fsck', and then"
                    + " run 'cairn restore --resume'.");
        }
    }

    void ofRaftGroup(int group) {
        List<Node> holders = Seats.holders(map.nodes().values(), group);
        if (group != Seats.MANAGER && reports.leader(map, group).isEmpty()) {
            say(
                    "Metadata shard %d has no leader, so its files cannot be opened or listed. If this lasts, see that"
                            + " most of these nodes run: %s.",
                    group, holders.stream().map(Node::getName).collect(joining(", ")));
        }
        if (holders.size() == 1 && map.nodes().size() > 1 && Seats.wanted(map, group) > 1) {
            say(
                    "Only %s holds %s. It gets three copies once three nodes with the role are up.",
                    holders.getFirst().getName(), Seats.describe(group));
        }
        for (Node node : holders) {
            SeatReport seat = reports.seat(node, group);
            if (!seat.getForfeit().isEmpty()) {
                sentences.add(forfeited(node.getName(), seat));
            } else if (!Seats.isIn(Seat.State.VOTING, node, group)) {
                String change = Seats.isIn(Seat.State.JOINING, node, group) ? "joining" : "leaving";
                say("%s is %s %s. This needs no help.", node.getName(), change, Seats.describe(group));
            } else if (!Seats.mayHold(node, group)) {
                say(
                        "%s no longer has the role for %s, and leaves it once three nodes with the role are up.",
                        node.getName(), Seats.describe(group));
            }
        }
    }

    void ofRack(String rack) {
        say(
                "Losing rack %s would stop the cluster, as it holds most copies of something. With nodes of each role in"
                        + " three racks, the copies spread by themselves.",
                rack);
    }

    void ofAbsent(Node node, boolean isHeard, Duration gracePeriod) {
        if (isHeard && !node.getStopping()) {
            say("%s runs, but it and other nodes cannot reach each other. Check the network.", node.getName());
        } else if (node.getOut()) {
            say(
                    "%s has been down for more than %s, so other nodes take its place where there are enough. Start"
                            + " it again, or if it is gone for good, run 'cairn node remove %s'.",
                    node.getName(), inWords(gracePeriod), node.getName());
        } else {
            say(
                    "%s is down. Start it again ('cairn up' does, for a local cluster). After %s, other nodes take its"
                            + " place.",
                    node.getName(), inWords(gracePeriod));
        }
    }

    void ofLeaving(Node node) {
        if (node.getStopping() && node.getUp()) {
            say(
                    "%s is stopping. Before you stop another node, start it again and run 'cairn status --wait'.",
                    node.getName());
        }
        if (node.getDraining()) {
            say(
                    "%s is leaving the cluster. 'cairn node drain %s' shows how far that has come.",
                    node.getName(), node.getName());
        }
    }

    void ofUnconfirmed(Node node) {
        say("The manager has yet to hear how %s is. Ask again in a few seconds.", node.getName());
    }

    void ofDamage(NodeReport report) {
        if (report.getDamagedFiles() > 0) {
            say(
                    "At least %s lost data, and reading the lost parts fails. Run 'cairn fsck' for the names.",
                    report.getDamagedFiles() == 1 ? "one file has" : report.getDamagedFiles() + " files have");
        }
        report.getDisksList().stream()
                .filter(DiskReport::getDamaged)
                .forEach(disk -> say(
                        "The disk %s of %s has damaged data that no other copy could mend. Start any nodes that are"
                                + " down; 'cairn fsck --data' names the files.",
                        disk.getPath(), report.getNode().getName()));
    }

    void ofDisk(Node node, DiskStatus disk) {
        if (!disk.getUp()) {
            say(
                    "The disk %s of %s has failed, hangs or is full; the node's log says which. If it is full, free"
                            + " some space. If it has failed, replace it with an empty one and restart the node.",
                    disk.getPath(), node.getName());
        } else if (disk.getFreeBytes() < disk.getCapacityBytes() * (1 - NEARLY_FULL)) {
            say("The disk %s of %s is nearly full. Delete files, or add disks.", disk.getPath(), node.getName());
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
    private void say(String format, Object... arguments) {
        sentences.add(String.format(Locale.ROOT, format, arguments));
    }

    private static String share(int groups, Census census) {
        return groups == census.groups()
                ? "All data"
                : "About %d%% of the data (%d of %d placement groups)"
                        .formatted(Math.ceilDiv(100 * groups, census.groups()), groups, census.groups());
    }

    private static String inWords(Duration duration) {
        return duration.toSeconds() < 120 ? duration.toSeconds() + " s" : duration.toMinutes() + " minutes";
    }
}
