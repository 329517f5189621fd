package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.system.fault.load.Archive;
import io.cairn.system.fault.load.Load;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

@Slow
class RepairTest {
    private static final Layout FIVE = Layout.ofNodes(5).withGrace(Duration.ofSeconds(2));
    private static final double MIB = 1 << 20;

    @Test
    void losingOneRaftMemberForGoodAndThenAnotherStopsNothing() throws Exception {
        Rig.run(FIVE, rig -> {
            Load load = Load.start(rig, Load.Pace.STEADY);
            for (String lost : List.of("node1", "node2")) {
                rig.machine(lost).kill();
                RaftSeats.awaitReplacementOf(lost, rig);
                awaitWholeWithout(Set.of(lost), rig.observer()::map, rig);
                load.awaitProgress();
                System.out.printf(
                        "Losing %s: the longest call took %s.%n",
                        lost, Tally.seconds(load.history().takeLongestPause()));
            }
            // With the last founder gone, only members that were recruited are left to make a majority.
            rig.machine("node3").kill();
            load.awaitProgress();
            load.finish();
        });
    }

    @Test
    void whenTwoNodesGoAtOnceGroupsWithOneCopyAreRepairedFirst() throws Exception {
        Rig.run(FIVE, rig -> {
            Archive archive = new Archive(rig.connect()).add(128, 4 << 20);
            double diskRate = rig.machine("node1").directory().volume().measureBytesPerSecond();
            Load load = Load.start(rig, Load.Pace.FULL);
            Span before = new Span(load);
            new Calm(rig).requireFor(Duration.ofSeconds(5));
            double usualRate = before.callsPerSecond();
            Set<String> lost = Set.of("node3", "node4");
            long bytesToCopy = usedBytesOf(lost, rig.awaitStatus("a status", ClusterStatus::getWritable));

            lost.stream().map(rig::machine).forEach(Machine::kill);
            Span outage = new Span(load);
            Order order = new Order();
            rig.await(
                    "repair to start", () -> order.check(rig.observer().map()).epoch(), _ -> !order.started.isEmpty());
            Span repair = new Span(load);
            awaitWholeWithout(lost, () -> order.check(rig.observer().map()), rig);

            double repairRate = bytesToCopy / repair.seconds();
            System.out.printf(
                    "Full redundancy %.1f s after the loss, %.1f s of them copying %.0f MiB. That is %.0f MiB/s, %.0f%%"
                            + " of the %.0f MiB/s that the disk writes. Clients kept %.0f%% of %.0f calls/s.%n",
                    outage.seconds(),
                    repair.seconds(),
                    bytesToCopy / MIB,
                    repairRate / MIB,
                    100 * repairRate / diskRate,
                    diskRate / MIB,
                    100 * repair.callsPerSecond() / usualRate,
                    usualRate);
            assertThat(order.hadOneCopy).as("groups that were down to one copy").isNotEmpty();
            load.finish();
            archive.verify();
        });
    }

    static void awaitWholeWithout(Set<String> lost, Supplier<ClusterMap> maps, Rig rig) {
        rig.await("no group to lack a copy", () -> groupsLackingCopies(lost, maps.get()), List::isEmpty);
    }

    private static List<GroupId> groupsLackingCopies(Set<String> lost, ClusterMap map) {
        return map.groups().values().stream()
                .filter(group -> group.getActiveVersion() != group.getVersion()
                        || group.getActiveDisksCount() < Defaults.REPLICAS
                        || group.getActiveDisksList().stream()
                                .anyMatch(disk -> lost.contains(map.nodeOf(disk).getName())))
                .map(group -> GroupId.decode(group.getId()))
                .toList();
    }

    private static long usedBytesOf(Set<String> nodes, ClusterStatus status) {
        return status.getNodesList().stream()
                .filter(node -> nodes.contains(node.getNode().getName()))
                .mapToLong(node -> node.getDisks(0).getUsedBytes())
                .sum();
    }

    /** Follows the maps, in none of which a third copy may be begun while a group waits for its second. */
    private static final class Order {
        final Set<Long> hadOneCopy = new HashSet<>();
        final Set<List<Long>> started = new HashSet<>();

        ClusterMap check(ClusterMap map) {
            Set<Long> waitingForSecond = new HashSet<>();
            Set<Long> startingThird = new HashSet<>();
            for (Group group : map.groups().values()) {
                List<Long> syncing = disks(group, Member.State.SYNCING);
                int serving = disks(group, Member.State.SERVING).size();
                if (serving == 1) {
                    hadOneCopy.add(group.getId());
                }
                if (serving == 1 && syncing.isEmpty()) {
                    waitingForSecond.add(group.getId());
                }
                for (long disk : syncing) {
                    if (started.add(List.of(group.getId(), disk)) && serving + syncing.size() > 2) {
                        startingThird.add(group.getId());
                    }
                }
            }
            assertThat(waitingForSecond.isEmpty() || startingThird.isEmpty())
                    .as("at epoch %d, %s start a third copy before %s", map.epoch(), startingThird, waitingForSecond)
                    .isTrue();
            return map;
        }

        private static List<Long> disks(Group group, Member.State state) {
            return group.getMembersList().stream()
                    .filter(member -> member.getState() == state)
                    .map(Member::getDisk)
                    .toList();
        }
    }

    private record Span(Load load, long callsBefore, long began) {
        Span(Load load) {
            this(load, load.history().calls(), System.nanoTime());
        }

        double seconds() {
            return (System.nanoTime() - began) / 1e9;
        }

        double callsPerSecond() {
            return (load.history().calls() - callsBefore) / seconds();
        }
    }
}
