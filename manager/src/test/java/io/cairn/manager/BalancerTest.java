package io.cairn.manager;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.Node;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BalancerTest {
    private static final int SHARD = Defaults.ROOT_SHARD;

    @Test
    void aNodeThatAnotherProgramTakesHandsOverItsRolesAndGetsItsChainsBackLater() {
        Fleet fleet = Fleet.of(5);
        fleet.run(ofMinutes(2));
        Traffic traffic = evenTraffic(fleet);
        double calm = traffic.run(ofMinutes(1));
        assertThat(fleet.steps()).isEmpty();

        traffic.hogged.add("node1");
        traffic.run(ofSeconds(45));

        assertThat(traffic.run(ofSeconds(15))).isGreaterThan(0.95 * calm);
        assertThat(fleet.leaders.values()).doesNotContain("node1");
        assertThat(headsOn(fleet, "node1")).isZero();
        traffic.run(ofSeconds(30));
        assertThat(fleet.steps())
                .anyMatch(step -> step.getAction().startsWith("Hand shard 1 from node1"))
                .allMatch(step -> !step.getEffect().isEmpty());
        assertThat(fleet.steps().getFirst().getReason()).startsWith("node1 has a load of ");
        assertThat(fleet.copied).isZero();

        traffic.hogged.clear();
        traffic.run(ofMinutes(2));
        assertThat(headsOn(fleet, "node1")).isPositive();
    }

    @Test
    void aBurstThatDoesNotLastMovesNothing() {
        Fleet fleet = Fleet.of(3);
        Traffic traffic = evenTraffic(fleet);
        fleet.run(ofMinutes(2));
        for (int burst = 0; burst < 10; burst++) {
            traffic.hogged.clear();
            traffic.run(ofSeconds(10));
            traffic.hogged.add("node1");
            traffic.run(ofSeconds(6));
        }

        assertThat(fleet.steps()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {15, 25, 35})
    void anOverloadThatWandersOverAllNodesIsNotChased(int secondsOnEach) {
        Fleet fleet = Fleet.of(3);
        Traffic traffic = evenTraffic(fleet);
        int stepsOfFirstRound = 0;
        for (int turn = 0; turn < 12; turn++) {
            stepsOfFirstRound = turn == 3 ? handOvers(fleet) : stepsOfFirstRound;
            traffic.hogged.clear();
            traffic.hogged.add("node" + (turn % 3 + 1));
            traffic.run(ofSeconds(secondsOnEach));
        }
        assertThat(handOvers(fleet)).isEqualTo(stepsOfFirstRound);
    }

    private static int handOvers(Fleet fleet) {
        return (int) fleet.steps().stream()
                .filter(step -> step.getAction().startsWith("Hand"))
                .count();
    }

    @Test
    void shardsThatOneNodeHasComeToLeadAreSpreadAgain() throws CairnException {
        Fleet fleet = Fleet.of(3);
        for (int shard = 2; shard <= 3; shard++) {
            fleet.term.requests().provideShard(shard);
            fleet.settle();
        }
        fleet.leaders.replaceAll((_, _) -> "node1");

        fleet.run(ofSeconds(45));

        assertThat(List.of(1, 2, 3)).map(fleet.leaders::get).containsExactlyInAnyOrder("node1", "node2", "node3");
    }

    @Test
    void aShardThatWouldOverloadAnyNodeStaysWhereItIs() {
        Fleet fleet = Fleet.of(3);
        Traffic traffic = new Traffic(fleet);
        traffic.metadata = 1.2;

        traffic.run(ofMinutes(3));

        assertThat(fleet.leaders.get(SHARD)).isEqualTo("node1");
        assertThat(fleet.leaders.get(Seats.MANAGER)).isNotEqualTo("node1");
        assertThat(fleet.steps()).hasSize(1);
    }

    @Test
    void nodesOnOneBusyMachineAreLeftAloneHoweverTheirReadingsDiffer() {
        Fleet fleet = Fleet.of(5);
        fleet.machines.values().forEach(machine -> machine.usage.setProcessors(7));
        Traffic traffic = evenTraffic(fleet);
        traffic.hogged.addAll(List.of("node1", "node2", "node3", "node4"));
        traffic.reads.put(anyGroup(fleet), 3.0);
        long epoch = fleet.map().epoch();

        traffic.run(ofMinutes(3));

        assertThat(fleet.map().epoch()).isEqualTo(epoch);
    }

    @Test
    void theManagerChangesItsMembersToReachTheLeastLoadedNode() {
        Fleet fleet = Fleet.of(6);
        setLoads(fleet, 0.95, 0.7, 0.7, 0.5, 0.1, 0.6);

        fleet.run(ofMinutes(2));

        assertThat(fleet.leaders.get(Seats.MANAGER)).isEqualTo("node5");
        assertThat(fleet.map().managers()).containsExactly("node2", "node3", "node5");
        assertThat(fleet.map().nodes().values())
                .flatMap(Node::getSeatsList)
                .noneMatch(seat -> seat.getPreferred() || seat.getUnwanted());
    }

    @Test
    void soonAfterAFailoverTheManagerGoesToTheLeastLoadedMember() {
        Fleet fleet = Fleet.of(3);
        fleet.run(ofMinutes(3));
        setLoads(fleet, 0.6, 0.6, 0.1);
        fleet.run(ofMinutes(1));
        assertThat(fleet.leaders.get(Seats.MANAGER)).isEqualTo("node1");

        fleet.machine("node1").running = false;
        fleet.failOver("node2");
        fleet.run(ofSeconds(8));
        assertThat(fleet.leaders.get(Seats.MANAGER)).isEqualTo("node2");

        fleet.run(ofSeconds(30));
        assertThat(fleet.leaders.get(Seats.MANAGER)).isEqualTo("node3");
        assertThat(fleet.steps())
                .singleElement()
                .satisfies(step ->
                        assertThat(step.getEffect()).isEqualTo("the load under the manager went from 0.62 to 0.12"));
    }

    @Test
    void aManagerThatIsChasedFromNodeToNodeStillGivesUpADeadOne() {
        Fleet fleet = new Fleet(1, 4, 1, List.of(Fleet.TEBIBYTE), ofMinutes(2));
        fleet.machine("node4").running = false;

        for (int second = 0; second < 180; second++) {
            String leader = fleet.leaders.get(Seats.MANAGER);
            fleet.machines.values().forEach(machine -> machine.usage.setCpu(machine.name.equals(leader) ? 1 : 0));
            fleet.tick();
        }

        assertThat(fleet.map().nodes().get("node4").getOut()).isTrue();
        assertThat(fleet.steps())
                .filteredOn(step -> step.getAction().startsWith("Hand the manager"))
                .hasSizeGreaterThan(1);
    }

    @Test
    void aHotGroupGainsReplicasAndLosesThemLazilyFromTheFullestDisk() {
        Fleet fleet = Fleet.of(6);
        Traffic traffic = new Traffic(fleet);
        long hot = anyGroup(fleet);
        traffic.reads.put(hot, 8.0);
        double before = traffic.run(ofSeconds(5));

        traffic.run(ofSeconds(55));

        assertThat(traffic.run(ofSeconds(10))).isGreaterThan(5 * before);
        assertThat(copies(fleet, hot)).isEqualTo(6);
        assertThat(fleet.status().getMovingGroups()).isZero();

        traffic.reads.clear();
        fleet.machine("node4").fullness = 0.4;
        fleet.machine("node2").fullness = 0.3;
        traffic.run(ofMinutes(4));
        assertThat(copies(fleet, hot)).isEqualTo(6);
        traffic.run(ofMinutes(2));
        assertThat(holders(fleet, hot)).containsExactlyInAnyOrder("node1", "node2", "node3", "node5", "node6");
        traffic.run(ofMinutes(16));
        assertThat(holders(fleet, hot)).hasSize(3).doesNotContain("node2", "node4");
        assertThat(fleet.map().groups().get(hot).getReaders()).isZero();
    }

    @Test
    void aGroupThatIsMuchWrittenGainsNoReplicasAndSoonLosesThoseThatItHas() {
        Fleet fleet = Fleet.of(6);
        Traffic traffic = new Traffic(fleet);
        long hot = anyGroup(fleet);
        traffic.reads.put(hot, 8.0);
        traffic.run(ofMinutes(1));

        traffic.writes.put(hot, 2.0);
        traffic.run(ofMinutes(3));

        assertThat(copies(fleet, hot)).isEqualTo(3);
    }

    @Test
    void aLargeGroupIsCopiedOnlyForHeatThatHasLastedAsLongAsThatTakes() {
        Fleet fleet = Fleet.of(6);
        fleet.machines.values().forEach(machine -> machine.poolBytes = 256L << 30);
        Traffic traffic = new Traffic(fleet);
        long hot = anyGroup(fleet);
        traffic.reads.put(hot, 8.0);

        traffic.run(ofMinutes(3));
        assertThat(copies(fleet, hot)).isEqualTo(3);

        traffic.run(ofMinutes(2));
        assertThat(copies(fleet, hot)).isEqualTo(6);
    }

    @Test
    void aNodeThatStaysOverloadedGetsLessOfTheNewData() {
        Fleet fleet = Fleet.of(6);
        Traffic traffic = new Traffic(fleet);
        fleet.map().groups().keySet().forEach(group -> traffic.writes.put(group, 0.005));
        int before = fleet.groupsOn(fleet.machine("node6")).size();
        traffic.hogged.add("node6");

        traffic.run(ofMinutes(4));
        assertThat(fleet.copied).isZero();

        traffic.run(ofMinutes(3));
        assertThat(fleet.groupsOn(fleet.machine("node6")).size()).isBetween(before * 7 / 10, before * 85 / 100);
    }

    @Test
    void whileItIsOffNothingMovesAndThatOutlivesTheLeader() {
        Fleet fleet = Fleet.of(4);
        fleet.adjust(BalanceSettings.newBuilder().setOn(false));
        fleet.failOver("node1");
        setLoads(fleet, 1, 0, 0, 0);
        Machine added = fleet.add("rack0", List.of(Fleet.TEBIBYTE));

        fleet.run(ofMinutes(1));
        assertThat(fleet.steps()).isEmpty();
        assertThat(fleet.groupsOn(added)).isEmpty();

        fleet.adjust(BalanceSettings.newBuilder().setOn(true));
        fleet.run(ofSeconds(40));
        assertThat(fleet.leaders.values()).doesNotContain("node1");
        assertThat(fleet.groupsOn(added)).isNotEmpty();
    }

    @Test
    void theWeightsMakeTheLoadAndSenselessOnesAreRefused() {
        Fleet fleet = Fleet.of(3);
        fleet.machine("node1").usage.setCpu(0.5).setTraffic(25).setLinkSpeed(1000);
        fleet.adjust(
                BalanceSettings.newBuilder().setCpuWeight(0.4).setDiskWeight(1).setLinkSpeed(100));
        fleet.tick();

        assertThat(fleet.status().getNodes(0).getLoad()).isCloseTo(0.2 + 0.25 + 0.1, within(1e-9));
        for (BalanceSettings.Builder senseless : List.of(
                BalanceSettings.newBuilder().setCpuWeight(Double.NaN),
                BalanceSettings.newBuilder().setDiskWeight(-1),
                BalanceSettings.newBuilder().setThreshold(0),
                BalanceSettings.newBuilder().setNetworkWeight(0).setDiskWeight(0))) {
            assertThatThrownBy(() -> fleet.adjust(senseless)).hasMessageMatching(".*(must be|no load could reach).*");
        }
        assertThat(fleet.adjust(BalanceSettings.newBuilder()).getSettings().getCpuWeight())
                .isEqualTo(0.4);
    }

    private static Traffic evenTraffic(Fleet fleet) {
        Traffic traffic = new Traffic(fleet);
        traffic.metadata = 0.2;
        double each = 0.2 * fleet.machines.size() / fleet.map().groups().size();
        fleet.map().groups().keySet().forEach(group -> traffic.reads.put(group, each));
        return traffic;
    }

    private static void setLoads(Fleet fleet, double... cpu) {
        for (int index = 0; index < cpu.length; index++) {
            fleet.machine("node" + (index + 1)).usage.setCpu(cpu[index]);
        }
    }

    private static long anyGroup(Fleet fleet) {
        return fleet.map().groups().keySet().iterator().next();
    }

    private static int copies(Fleet fleet, long group) {
        return GroupHealth.copies(fleet.map().groups().get(group));
    }

    private static List<String> holders(Fleet fleet, long group) {
        return fleet.map().groups().get(group).getMembersList().stream()
                .map(member -> fleet.holder(member).name)
                .toList();
    }

    private static long headsOn(Fleet fleet, String node) {
        return fleet.map().groups().values().stream()
                .filter(group -> fleet.holder(group.getMembers(0)).name.equals(node))
                .count();
    }
}
