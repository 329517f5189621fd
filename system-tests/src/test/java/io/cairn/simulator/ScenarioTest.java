package io.cairn.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.storage.chain.Sizes;
import io.cairn.storage.store.MemoryObjectStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Single faults in an otherwise healthy simulated cluster. All times are simulated. */
class ScenarioTest {
    private static final long MILLI = Timeline.MILLI;
    private static final long SECOND = Timeline.SECOND;

    enum Mishap {
        KILLED,
        FROZEN,
        CUT_OFF,
        DEAF,
        MUTE
    }

    private World world;
    private ObjectId object;

    @Test
    void aNewClusterWaitsOutNoLease() {
        create(3);

        assertThat(timeToWrite()).isLessThan(100 * MILLI);
    }

    @Test
    void aPlannedChangePausesWritesOnlyForMilliseconds() {
        create(5);
        for (int round = 1; round <= 5; round++) {
            world.manager.keeper.reshuffle(round);
            while (!world.manager.keeper.isSettled()) {
                assertThat(timeToWrite()).isLessThan(50 * MILLI);
            }
        }

        assertThat(world.countOf("LEASE_SURRENDERED")).isPositive();
        assertThat(world.countOf("LEASE_WAITED_OUT")).isZero();
        world.check();
    }

    @ParameterizedTest
    @EnumSource
    void losingAnyMemberTogetherWithTheManagersLeaderPausesWritesForUnderFiveSeconds(Mishap mishap) {
        for (int place = 0; place < 3; place++) {
            create(3);
            world.time.run(SECOND + 110 * MILLI * place);
            SimulatedNode victim = member(place);
            world.manager.goAway(2 * SECOND);
            inflict(mishap, victim);

            assertThat(timeToWrite()).isLessThan(5 * SECOND);
            long version = group().getVersion();
            world.time.run(10 * SECOND);
            assertThat(group().getVersion()).as("the chain does not swing").isEqualTo(version);
            assertThat(group().getActiveDisksList())
                    .hasSize(2)
                    .doesNotContain(victim.disks.getFirst().id());
        }
    }

    @Test
    void aSplitPausesWritesOnlyForMillisecondsAndCopiesNothing() {
        create(3);
        timeToWrite();
        for (int round = 0; round < 3; round++) {
            world.manager.keeper.split(group());
            assertThat(timeToWrite()).isLessThan(50 * MILLI);
        }
        world.settle();
        assertThat(world.counts).doesNotContainKeys("LEASE_WAITED_OUT", "LOG_REPLAYED", "OBJECTS_COMPARED");
        world.check();
    }

    @Test
    void aMemberThatWasAwayForSeveralSplitsCatchesUpByTheLog() {
        create(3);
        timeToWrite();
        SimulatedNode tail = member(2);
        tail.crash();
        for (int round = 0; round < 3; round++) {
            timeToWrite();
            world.manager.keeper.split(group());
        }
        tail.start();
        world.settle();
        assertThat(world.counts).containsKey("LOG_REPLAYED").doesNotContainKey("OBJECTS_COMPARED");
        world.check();
    }

    @Test
    void bothHalvesOfALostGroupAreLost() {
        create(3);
        timeToWrite();
        world.nodes.forEach(SimulatedNode::crash);
        world.disks().forEach(SimulatedDisk::wipe);
        world.nodes.forEach(SimulatedNode::start);
        world.time.run(SECOND);
        world.manager.keeper.split(group());
        world.time.run(10 * SECOND);
        assertThat(world.map().groups().values()).hasSize(2).allMatch(world.map()::isLost);
    }

    @Test
    void halvesThatARestoreHasNotSeenAreKeptUntilTheirWholeStartsAgain() {
        create(3);
        timeToWrite();
        Group whole = group();
        world.manager.keeper.split(whole);
        timeToWrite();

        world.manager.keeper.restoreWithoutDisks(whole);
        world.time.run(5 * SECOND);
        assertThat(world.disks())
                .allSatisfy(disk -> assertThat(disk.stat(object)).isNotNull());

        world.manager.keeper.acceptLoss();
        world.settle();
        assertThat(world.disks())
                .allSatisfy(disk -> assertThat(disk.stat(object)).isNull());
    }

    @Test
    void bytesThatAreOnlySlowAreNotSentAgain() {
        for (int place = 0; place < 2; place++) {
            create(3);
            timeToWrite();
            world.network.slow(member(place).name, member(place + 1).name, 700 * MILLI);

            assertThat(timeToWrite()).isGreaterThan(700 * MILLI);
            assertThat(world.countOf("MUTATION_RESENT")).isZero();
        }
    }

    @Test
    void bytesThatAreLostAtAnyHopAreSentAgainWithinASecond() {
        for (int place = 0; place < 2; place++) {
            create(3);
            timeToWrite();
            world.network.cut(member(place).name, member(place + 1).name, 100 * MILLI);

            assertThat(timeToWrite()).isLessThan(SECOND);
            assertThat(world.countOf("MUTATION_RESENT")).isPositive();
        }
    }

    @Test
    void readsAndWritesGoOnWithoutTheManager() {
        create(3);
        world.time.run(SECOND);
        world.manager.goAway(60 * SECOND);
        world.time.run(20 * SECOND);

        assertThat(timeToWrite()).isLessThan(50 * MILLI);
        world.check();
    }

    @Test
    void aShortAbsenceCostsOnlyTheLog() {
        create(3);
        timeToWrite();
        SimulatedNode tail = member(2);
        tail.crash();
        timeToWrite();
        tail.start();
        world.settle();

        assertThat(world.countOf("LOG_REPLAYED")).isPositive();
        assertThat(world.countOf("OBJECTS_COMPARED")).isZero();
        world.check();
    }

    @Test
    void bytesThatAResyncCopiedAheadAreUndoneIfTheChainDropsTheirMutation() {
        create(Settings.plain(3, new Sizes(1, 1 << 20, 8, 8, 1 << 20, Duration.ofHours(1))));
        List<SimulatedNode> chain = List.of(member(0), member(1), member(2));
        SimulatedDisk syncing = chain.get(2).disks.getFirst();
        chain.get(2).crash();
        timeToWrite();
        chain.get(1).crash();
        chain.subList(1, 3).forEach(node -> world.network.cut(Network.CLIENTS, node.name, 60 * SECOND));
        world.clients.getFirst().mutate(object, write(), _ -> {});
        world.runUntil("the head is alone", MILLI, () -> group().getReadOnly());

        // The first mutation is replayed with the bytes of the second, which only the head has.
        chain.get(2).start();
        world.runUntil("the first is replayed", MILLI / 20, () -> syncing.stat(object) != null);
        chain.get(0).crash();
        chain.get(1).start();
        world.runUntil(
                "the others go on", MILLI, () -> group().getActiveDisksList().contains(syncing.id()));

        assertThat(World.contents(syncing, group()))
                .isEqualTo(World.contents(chain.get(1).disks.getFirst(), group()));
    }

    @Test
    void restartedMembersWaitOutTheLeasesThatTheirEarlierProcessesGranted() {
        create(3);
        timeToWrite();
        world.time.run(SECOND);
        SimulatedClient laggard = world.clients.getLast();
        laggard.refreshMap();
        SimulatedNode tail = member(2);
        List<SimulatedNode> others = List.of(member(0), member(1));
        inflict(Mishap.CUT_OFF, tail);
        others.forEach(SimulatedNode::crash);
        others.forEach(SimulatedNode::start);
        world.manager.keeper.declareSilent(tail.name);
        timeToWrite();

        laggard.read(object, 0, 2, tail.disks.getFirst().id(), () -> {});
        world.time.run(2 * SECOND);

        assertThat(world.countOf("reads")).isZero();
    }

    @Test
    void aDiskFromBeforeTheActiveVersionStepsDownEvenIfItsCounterGoesUnnoticed() {
        create(3);
        SimulatedNode head = member(0);
        SimulatedDisk disk = head.disks.getFirst();
        disk.takeSnapshot();
        member(2).crash();
        timeToWrite();
        world.nodes.forEach(SimulatedNode::crash);
        disk.rollBack();
        world.manager.keeper.forgetCounter(disk.id());

        head.start();
        world.time.run(10 * SECOND);

        assertThat(group().getActiveDisksList()).hasSize(1).doesNotContain(disk.id());
        assertThat(GroupHealth.isReadable(group())).isFalse();
    }

    @Test
    void aFullTailRefusesWritesButNotDeletes() {
        create(3);
        timeToWrite();
        member(2).disks.getFirst().memory().setCapacityBytes(Checksums.BLOCK_SIZE);
        world.time.run(2 * SECOND);

        assertThat(refusalOf(write())).isEqualTo(ErrorCode.ENOSPC);
        assertThat(refusalOf(new Operation.Delete())).isNull();
        assertThat(refusalOf(write())).isNull();
        world.check();
    }

    @Test
    void aWriteIsTakenTheMomentThatAnyMemberHasSpaceAgain() {
        for (int place = 0; place < 3; place++) {
            create(3);
            MemoryObjectStore disk = member(place).disks.getFirst().memory();
            disk.setCapacityBytes(0);
            world.time.run(2 * SECOND);
            assertThat(refusalOf(write())).isEqualTo(ErrorCode.ENOSPC);

            disk.setCapacityBytes(1 << 20);

            assertThat(timeToWrite()).isLessThan(50 * MILLI);
        }
    }

    @Test
    void aHungDiskPausesWritesForUnderFiveSeconds() {
        for (int place = 0; place < 3; place++) {
            create(3);
            world.time.run(SECOND + 110 * MILLI * place);
            member(place).disks.getFirst().hungUntil = world.time.now() + 60 * SECOND;

            assertThat(timeToWrite()).isLessThan(5 * SECOND);
        }
    }

    @Test
    void disksThatStallTogetherOrAreOnlySlowStayInTheirChain() {
        create(3);
        world.time.run(SECOND);
        long version = group().getVersion();

        for (int place = 0; place < 3; place++) {
            member(place).disks.getFirst().hungUntil = world.time.now() + 6 * SECOND + 400 * MILLI * place;
        }
        assertThat(timeToWrite()).isGreaterThan(6 * SECOND);
        for (int sync = 0; sync < 10; sync++) {
            member(1).disks.getFirst().hungUntil = world.time.now() + 1500 * MILLI;
            timeToWrite();
        }

        assertThat(group().getVersion()).isEqualTo(version);
    }

    @Test
    void aLoneMemberAnswersReadsButHidesWhatMayNotHaveBeenAcknowledged() {
        create(3);
        refusalOf(new Operation.Write(0, 0, Operation.CELLS, world.nextMark()));
        world.time.run(2 * SECOND);
        SimulatedNode head = member(0);
        List.of(member(1), member(2)).forEach(SimulatedNode::crash);
        world.clients.getFirst().mutate(object, write(), _ -> {});
        world.runUntil("the head is alone", 100 * MILLI, () -> group().getReadOnly());
        world.time.run(SECOND);

        assertThat(answersRead(head, 0)).isFalse();
        assertThat(answersRead(head, 4)).isTrue();
    }

    @Test
    void aGroupWhoseCopiesAreAllGoneStaysLostUntilTheLossIsAccepted() {
        create(3);
        timeToWrite();
        SimulatedNode stale = member(2);
        stale.crash();
        timeToWrite();
        for (SimulatedNode node : List.of(member(0), member(1))) {
            node.crash();
            node.disks.getFirst().wipe();
        }
        world.nodes.forEach(SimulatedNode::start);
        world.time.run(20 * SECOND);

        assertThat(world.map().isLost(group())).isTrue();
        assertThat(GroupHealth.isReadable(group())).isFalse();
        assertThat(stale.disks.getFirst().stat(object)).isNotNull();

        world.manager.keeper.acceptLoss();
        world.settle();

        assertThat(world.disks())
                .allSatisfy(disk -> assertThat(disk.stat(object)).isNull());
        assertThat(refusalOf(write()))
                .as("its first epoch is from before the loss")
                .isEqualTo(ErrorCode.FORGOTTEN);
        assertThat(refusalOf(write())).isNull();
    }

    @Test
    void anIdleClusterSendsOnlyHeartbeatsAndSyncsNothing() {
        create(3);
        timeToWrite();
        world.time.run(5 * SECOND);
        long sent = world.network.sent;
        long commits = world.countOf("commits");

        world.time.run(10 * SECOND);

        // Four times a second, each node has two questions, two answers, a report and its answer.
        assertThat(world.network.sent - sent).isLessThan(11 * 4 * 3 * 6);
        assertThat(world.countOf("commits")).isEqualTo(commits);
    }

    private void create(int nodes) {
        create(Settings.plain(nodes, Sizes.DEFAULT));
    }

    private void create(Settings settings) {
        world = new World(new Timeline(1), settings);
        object = world.objects.getFirst();
        world.nodes.forEach(SimulatedNode::start);
        world.runUntil("the nodes have joined", MILLI, () -> GroupHealth.isWritable(group()));
        world.settle();
    }

    private void inflict(Mishap mishap, SimulatedNode victim) {
        List<String> others = new ArrayList<>(List.of(Network.MANAGER));
        world.nodes.forEach(node -> others.add(node.name));
        Runnable deafen = () -> others.forEach(other -> world.network.cut(other, victim.name, 60 * SECOND));
        Runnable mute = () -> others.forEach(other -> world.network.cut(victim.name, other, 60 * SECOND));
        switch (mishap) {
            case KILLED -> victim.crash();
            case FROZEN -> victim.pause(60 * SECOND);
            case CUT_OFF -> List.of(deafen, mute).forEach(Runnable::run);
            case DEAF -> deafen.run();
            case MUTE -> mute.run();
        }
    }

    private long timeToWrite() {
        long start = world.time.now();
        assertThat(refusalOf(write())).isNull();
        return world.time.now() - start;
    }

    private Operation write() {
        return new Operation.Write(0, 0, 2, world.nextMark());
    }

    private ErrorCode refusalOf(Operation operation) {
        List<ErrorCode> answers = new ArrayList<>();
        world.clients.getFirst().mutate(object, operation, answers::add);
        world.runUntil("the mutation is answered", MILLI, () -> !answers.isEmpty());
        return answers.getFirst();
    }

    private boolean answersRead(SimulatedNode node, int cell) {
        long before = world.countOf("reads");
        world.clients.getLast().refreshMap();
        world.clients.getLast().read(object, cell, 1, node.disks.getFirst().id(), () -> {});
        world.time.run(2 * SECOND);
        return world.countOf("reads") > before;
    }

    private SimulatedNode member(int place) {
        return world.nodeOf(group().getMembers(place).getDisk());
    }

    private Group group() {
        return world.map().groupOf(object);
    }
}
