package io.cairn.manager.drain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cairn.manager.map.Draft;
import io.cairn.manager.member.Reports;
import io.cairn.manager.member.Seats;
import io.cairn.manager.placement.WantedDisks;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Crush;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Judges whether the rest of the cluster can take the place of some nodes. Only nodes that are up and staying count. */
final class Departure {
    /** The share of each disk that must still be free afterwards. */
    private static final double HEADROOM = 0.05;

    private record Holding(long disk, int pool) {
        static Holding of(long disk, Group group) {
            return new Holding(disk, GroupId.decode(group.getId()).pool());
        }
    }

    private final List<Node> leaving;
    private final ClusterMap before;
    private final ClusterMap after;

    Departure(List<Node> leaving, ClusterMap map) {
        Draft draft = new Draft(map);
        leaving.forEach(node -> draft.put(node.toBuilder().setDraining(true).build()));
        this.leaving = leaving;
        this.before = map;
        this.after = draft.map();
    }

    /** Why the nodes or racks that are left would be too few. */
    Optional<String> lackOfNodes() {
        return lackOfHosts().or(this::lackOfSeats);
    }

    /** Why a disk would be too full. A group's size is estimated as its share of what the disk that it leaves has of its pool. */
    Optional<String> lackOfSpace(Reports reports) {
        Map<Long, DiskReport> disks = reports.workingDisks(before);
        Map<Holding, Double> shares = new HashMap<>();
        for (Group group : before.groups().values()) {
            group.getActiveDisksList()
                    .forEach(disk -> shares.merge(Holding.of(disk, group), shareOf(group), Double::sum));
        }
        Function<Group, List<Long>> wanted = WantedDisks.predict(after);
        Map<Long, Long> intake = new TreeMap<>();
        for (Group group : before.groups().values()) {
            List<Long> holders = group.getActiveDisksList();
            holders.stream().filter(this::isDrained).findFirst().map(disks::get).ifPresent(source -> {
                Holding holding = Holding.of(source.getId(), group);
                long bytes = (long) (source.getPoolBytesOrDefault(holding.pool(), 0)
                        * shareOf(group)
                        / requireNonNull(shares.get(holding)));
                wanted.apply(group).stream()
                        .filter(disk -> !holders.contains(disk))
                        .forEach(disk -> intake.merge(disk, bytes, Long::sum));
            });
        }
        return intake.entrySet().stream()
                .filter(taken -> disks.containsKey(taken.getKey()))
                .flatMap(taken -> overflow(requireNonNull(disks.get(taken.getKey())), taken.getValue()).stream())
                .findFirst();
    }

    private Optional<String> overflow(DiskReport disk, long bytes) {
        long room = Math.max(0, disk.getFreeBytes() - (long) (HEADROOM * disk.getCapacityBytes()));
        return bytes <= room
                ? Optional.empty()
                : Optional.of(("there is not enough space: %s on %s would get about %s MiB, and has room for %s MiB."
                                + " Add disks or delete files first.")
                        .formatted(
                                disk.getPath(),
                                requireNonNull(before.nodeOf(disk.getId())).getName(),
                                Math.ceilDiv(bytes, 1 << 20),
                                room >> 20));
    }

    private Optional<String> lackOfHosts() {
        List<Node> giving =
                hosts(disk -> !disk.getOut()).filter(this::isLeaving).toList();
        if (giving.isEmpty()) {
            return Optional.empty();
        }
        List<Node> hosts = hosts(disk -> Crush.mayHold(disk, after) && after.isUp(disk.getId()))
                .toList();
        int width = after.pools().values().stream()
                .mapToInt(pool ->
                        Code.isShard(pool.getId()) ? Code.of(pool.getId()).width() : pool.getReplicas())
                .max()
                .orElse(0);
        if (hosts.size() < width) {
            return tooFew(
                    "some data is kept on %s nodes, and %s with a disk would be left".formatted(width, hosts.size()),
                    "a node");
        }
        long racks = Math.min(width, racksOf(Stream.concat(hosts.stream(), giving.stream())));
        long racksLeft = racksOf(hosts.stream());
        return racksLeft < racks
                ? tooFew(
                        "data is spread over %s racks, and %s would be left".formatted(racks, racksLeft),
                        "a node in the same rack")
                : Optional.empty();
    }

    private Optional<String> lackOfSeats() {
        return leaving.stream()
                .flatMap(node -> node.getSeatsList().stream())
                .flatMap(seat -> lackOfSeats(seat.getGroup()).stream())
                .findFirst();
    }

    private Optional<String> lackOfSeats(int group) {
        long able = after.nodes().values().stream()
                .filter(node -> node.getUp() && !node.getDraining() && Seats.mayHold(node, group))
                .count();
        int wanted = Seats.wanted(after, group);
        return able < wanted
                ? tooFew(
                        "%s is kept on %s nodes, and %s with that role would be left"
                                .formatted(Seats.describe(group), wanted, able),
                        "a node")
                : Optional.empty();
    }

    private Optional<String> tooFew(String shortage, String remedy) {
        String absent = before.nodes().values().stream()
                .filter(node -> !isLeaving(node) && (node.getDraining() || !node.getUp() || node.getStopping()))
                .map(node -> node.getName() + (node.getDraining() ? " is draining" : " is down"))
                .collect(joining(", "));
        return Optional.of(
                absent.isEmpty()
                        ? "%s. Add %s first.".formatted(shortage, remedy)
                        : "%s, as %s. See to that, or add %s.".formatted(shortage, absent, remedy));
    }

    private Stream<Node> hosts(Predicate<Disk> counted) {
        return after.disks().values().stream()
                .filter(counted)
                .map(disk -> requireNonNull(after.nodeOf(disk.getId())))
                .distinct();
    }

    private boolean isLeaving(Node node) {
        return leaving.stream().anyMatch(other -> other.getName().equals(node.getName()));
    }

    private boolean isDrained(long disk) {
        Node node = after.nodeOf(disk);
        return node != null && node.getDraining();
    }

    private static long racksOf(Stream<Node> nodes) {
        return nodes.map(Node::getRack).distinct().count();
    }

    private static double shareOf(Group group) {
        return Math.scalb(1.0, -GroupId.decode(group.getId()).bits());
    }
}
