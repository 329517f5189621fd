package io.cairn.manager;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ProvidePool;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LevellingTest {
    private static final List<Long> ONE_DISK = List.of(Fleet.TEBIBYTE);
    private static final List<Long> MIXED_DISKS = List.of(4 * Fleet.TEBIBYTE, 8 * Fleet.TEBIBYTE, 12 * Fleet.TEBIBYTE);

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void disksOfAnySizeStayNearTheirSharesAndInSeparateRacksThroughRandomChanges(long seed) {
        Fleet fleet = new Fleet(seed, 12, 6, MIXED_DISKS);
        for (int change = 0; change < 4; change++) {
            if (fleet.random.nextBoolean()) {
                fleet.add("rack" + fleet.random.nextInt(7), MIXED_DISKS);
            } else {
                Machine machine = fleet.machine("node" + fleet.random.nextInt(4, 13));
                machine.running = !machine.running;
                fleet.run(Fleet.GRACE.plusSeconds(5));
            }
            fleet.run(ofSeconds(fleet.random.nextInt(4)));
        }
        fleet.settle();

        assertThat(fleet.fills().getMin()).isGreaterThan(0.95);
        assertThat(fleet.fills().getMax()).isLessThan(1.05);
        assertThat(fleet.map().groups().values()).allSatisfy(group -> {
            assertThat(group.getGuestsList()).isEmpty();
            assertThat(racksOf(fleet, group)).hasSize(3).doesNotHaveDuplicates();
        });
    }

    @Test
    void aNewRackGetsAReplicaOfEveryGroupThatLacksRacksAndThenAllIsStill() {
        Fleet fleet = new Fleet(1, 6, 2, ONE_DISK);
        fleet.add("rack2", ONE_DISK);

        fleet.settle();

        assertThat(fleet.map().groups().values())
                .allSatisfy(group ->
                        assertThat(racksOf(fleet, group)).containsExactlyInAnyOrder("rack0", "rack1", "rack2"));
        double copied = fleet.copied;
        fleet.run(ofMinutes(2));
        assertThat(fleet.copied).isEqualTo(copied).isLessThan(1.2);
    }

    @Test
    void aNewNodeFillsAFewGroupsAtATimeAndFirstFromAnOverloadedOne() {
        Fleet fleet = Fleet.of(5);
        Machine overloaded = fleet.machine("node5");
        overloaded.usage.setCpu(1);
        fleet.run(ofSeconds(10));
        int before = fleet.groupsOn(overloaded).size();
        Machine added = fleet.add("rack0", ONE_DISK);

        while (fleet.groupsOn(added).size() < 8) {
            fleet.tick();
        }

        assertThat(fleet.groupsOn(added)).hasSize(8);
        fleet.run(ofSeconds(1));
        assertThat(fleet.groupsOn(overloaded).size()).isLessThanOrEqualTo(before - 8);
        fleet.settle();
        assertThat(fleet.fills().getMin()).isGreaterThan(0.95);
        assertThat(fleet.steps()).singleElement().satisfies(step -> {
            assertThat(step.getAction()).endsWith("to node6");
            assertThat(step.getAfter()).isBetween(0.001, 0.05);
        });
    }

    @Test
    void repairPassesOverABusyNodeWhichGetsItsShareOnceItIsCalm() {
        Fleet fleet = Fleet.of(8);
        Machine busy = fleet.machine("node7");
        busy.usage.setCpu(0.7);
        int before = fleet.groupsOn(busy).size();

        fleet.machine("node8").running = false;
        fleet.run(Fleet.GRACE.plusSeconds(30));

        assertThat(fleet.status().getDegradedGroups()).isZero();
        assertThat(fleet.groupsOn(busy)).hasSize(before);
        busy.usage.setCpu(0);
        fleet.run(ofMinutes(1));
        assertThat(fleet.fills().getMin()).isGreaterThan(0.95);
    }

    @Test
    void aNodeThatRestartsHeadsItsChainsAgainAndNothingMoves() {
        Fleet fleet = Fleet.of(5);
        List<List<Long>> before = chains(fleet);

        fleet.machine("node4").running = false;
        fleet.run(ofSeconds(10));
        fleet.machine("node4").running = true;
        fleet.settle();

        assertThat(chains(fleet)).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aGroupWithSeveralReplicasOnTheMoveIsNeverInFewerRacks(int racks) {
        Fleet fleet = new Fleet(1, 3, racks, ONE_DISK);
        fleet.copyTicks = 4;
        for (int added = 0; added < 3; added++) {
            fleet.add("rack" + added % racks, ONE_DISK);
        }

        for (int tick = 0; tick < 150; tick++) {
            fleet.tick();
            assertThat(fleet.map().groups().values())
                    .allMatch(group -> racksWithACopy(fleet, group) == racks, "is in every rack");
        }

        assertThat(fleet.copied).isGreaterThan(1);
        assertThat(fleet.map().groups().values()).allMatch(group -> group.getMembersCount() == 3);
    }

    @Test
    void aRepairWhoseTargetFillsUpGoesElsewhere() {
        Fleet fleet = Fleet.of(5);
        fleet.copyTicks = 1000;
        fleet.machine("node5").running = false;
        fleet.run(Fleet.GRACE.plusSeconds(10));

        fleet.machine("node4").fullness = 1;
        fleet.copyTicks = 1;
        fleet.run(ofMinutes(3));

        assertThat(fleet.status().getDegradedGroups()).isZero();
    }

    @Test
    void noRepairIsLeftOnANewDiskThatIsFull() {
        Fleet fleet = Fleet.of(5);
        fleet.machine("node5").running = false;
        fleet.run(Fleet.GRACE.minusSeconds(2));
        fleet.add("rack0", ONE_DISK).fullness = 1;

        fleet.run(ofMinutes(3));

        assertThat(fleet.status().getDegradedGroups()).isZero();
    }

    @Test
    void noRebuildOfShardsIsLeftOnADiskThatFillsUp() throws CairnException {
        Fleet fleet = Fleet.of(6);
        fleet.term
                .requests()
                .providePool(ProvidePool.newBuilder()
                        .setErasure(new Code(2, 1).toErasure())
                        .build());
        fleet.settle();
        fleet.machine("node6").running = false;
        fleet.run(Fleet.GRACE.plusSeconds(10));
        Machine full = fleet.machine("node5");
        assertThat(fleet.groupsOn(full)).anyMatch(Group::getRebuilding);
        List<Long> rebuilding = fleet.map().rebuilding();

        full.fullness = 1;
        fleet.run(ofMinutes(2));

        assertThat(fleet.groupsOn(full)).noneMatch(Group::getRebuilding);
        assertThat(fleet.map().rebuilding()).containsExactlyInAnyOrderElementsOf(rebuilding);
        assertThat(CodedGroup.all(fleet.map()))
                .allSatisfy(coded -> assertThat(coded.positions())
                        .extracting(group -> fleet.holder(group.getMembers(0)))
                        .doesNotHaveDuplicates());
    }

    @Test
    void aDiskThatIsTooFullGivesGroupsAwayThoughAllThatCouldTakeThemAreBusy() {
        Fleet fleet = Fleet.of(5);
        fleet.machines.values().forEach(machine -> machine.usage.setCpu(0.7));
        for (int idle = 0; idle < 3; idle++) {
            fleet.add("rack0", List.of());
        }
        fleet.run(ofMinutes(2));
        Machine full = fleet.machine("node5");
        int before = fleet.groupsOn(full).size();

        full.fullness = 0.95;
        fleet.run(ofSeconds(40));

        assertThat(fleet.groupsOn(full).size()).isLessThan(before - 10);
    }

    private static long racksWithACopy(Fleet fleet, Group group) {
        return group.getActiveDisksList().stream()
                .map(disk -> fleet.map().nodeOf(disk).getRack())
                .distinct()
                .count();
    }

    private static List<List<Long>> chains(Fleet fleet) {
        return fleet.map().groups().values().stream()
                .map(Group::getActiveDisksList)
                .toList();
    }

    private static List<String> racksOf(Fleet fleet, Group group) {
        return group.getMembersList().stream()
                .map(member -> fleet.holder(member).rack)
                .toList();
    }
}
