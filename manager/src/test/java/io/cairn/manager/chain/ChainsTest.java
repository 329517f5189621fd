package io.cairn.manager.chain;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The rows of the state table. Disk n is on node "n". */
class ChainsTest {
    private static final List<Long> WANTED = List.of(1L, 2L, 3L);

    private ClusterMap map = ClusterMap.EMPTY;
    private Group group = Chains.create(new GroupId(1, 0, 0));

    @BeforeEach
    void activateThreeOfFourDisks() {
        change(MapUpdate.newBuilder().addPools(Pool.newBuilder().setId(1).setReplicas(3)));
        LongStream.rangeClosed(1, 4).forEach(disk -> setNode(disk, true, 1));
        next(WANTED);
        hear(ChainEvent.Kind.ADOPTED, 1);
    }

    @Test
    void aNewGroupIsWritableOnceItsHeadReports() {
        assertThat(lineup()).isEqualTo("1 SERVING, 2 SERVING, 3 SERVING");
        assertThat(GroupHealth.isWritable(group)).isTrue();
        assertThat(Chains.next(group, map, WANTED, _ -> true)).isEqualTo(group);
    }

    @Test
    void aRestartTakesANewVersionThatEarlierReportsCannotActivate() {
        ChainEvent late = event(ChainEvent.Kind.ADOPTED, 1);
        setNode(2, true, 2);
        next(WANTED);

        assertThat(Chains.after(late, report(1), group, map)).isEqualTo(group);
        assertThat(GroupHealth.isWritable(group)).isFalse();
        assertThat(GroupHealth.copies(group)).isEqualTo(3);
    }

    @Test
    void aMemberThatMissedWritesSyncsWhenItMayAndWithoutANewVersion() {
        dropThird();
        setNode(3, true, 2);

        assertThat(Chains.next(group, map, WANTED, _ -> false)).isEqualTo(group);
        next(WANTED);
        assertThat(lineup()).isEqualTo("1 SERVING, 2 SERVING, 3 SYNCING");
        assertThat(GroupHealth.isWritable(group)).isTrue();

        hear(ChainEvent.Kind.CAUGHT_UP, 3);
        assertThat(lineup()).isEqualTo("1 SERVING, 2 SERVING, 3 SERVING");
        assertThat(GroupHealth.copies(group)).isEqualTo(2);
    }

    @Test
    void aReplicaIsAddedBeforeOneIsDropped() {
        List<Long> moved = List.of(2L, 3L, 4L);
        next(moved);
        hear(ChainEvent.Kind.CAUGHT_UP, 4);
        next(moved);
        assertThat(lineup()).isEqualTo("2 SERVING, 3 SERVING, 4 SERVING, 1 SERVING");

        hear(ChainEvent.Kind.ADOPTED, 2);
        next(moved);
        assertThat(lineup()).isEqualTo("2 SERVING, 3 SERVING, 4 SERVING, 1 OFFLINE");

        hear(ChainEvent.Kind.ADOPTED, 2);
        next(moved);
        assertThat(lineup()).isEqualTo("2 SERVING, 3 SERVING, 4 SERVING");
    }

    @Test
    void aLoneMemberOnlyReadsAndTheOthersStayTrusted() {
        setNode(2, false, 1);
        setNode(3, false, 1);
        next(WANTED);
        hear(ChainEvent.Kind.ADOPTED, 1);

        assertThat(GroupHealth.isReadable(group)).isTrue();
        assertThat(GroupHealth.isWritable(group)).isFalse();
        assertThat(group.getActiveDisksList()).isEqualTo(WANTED);
        assertThat(group.getLoneReadersList()).containsExactly(1L);
    }

    @Test
    void aStaleCopyNeverRestartsAGroupAndItsLossCannotBeAcceptedEarly() {
        dropThird();
        setNode(1, false, 1);
        setNode(2, false, 1);
        setNode(3, true, 2);
        next(WANTED);

        assertThat(lineup()).isEqualTo("1 OFFLINE, 2 OFFLINE, 3 OFFLINE");
        assertThat(Chains.acceptLoss(group, map)).isEqualTo(group);
    }

    @Test
    void anUnfitMemberLosesTheManagersTrust() {
        hear(ChainEvent.Kind.UNFIT, 2);
        next(WANTED);

        assertThat(lineup()).isEqualTo("1 SERVING, 3 SERVING, 2 SYNCING");
        assertThat(group.getActiveDisksList()).containsExactly(1L, 3L);
    }

    @Test
    void aNodeThatHearsNobodyIsNotBelievedEvenIfItSpeaksFirst() {
        Suspicions suspicions = new Suspicions();
        LongStream.rangeClosed(1, 4).forEach(node -> suspicions.hear(report(node), 0));
        suspicions.hear(
                report(2).toBuilder().putSuspects("1", 1).putSuspects("3", 1).build(), 0);

        assertThat(suspicions.shunned(map, 0)).containsExactly("2");
        assertThat(suspicions.shunned(map, TimeUnit.SECONDS.toNanos(2))).isEmpty();
    }

    @Test
    void nodesThatTheManagerDoesNotHearAreBlamedFirstAndARestartClearsThem() {
        Suspicions suspicions = new Suspicions();
        suspicions.hear(
                report(2).toBuilder().putSuspects("1", 1).putSuspects("3", 1).build(), 0);
        assertThat(suspicions.shunned(map, 0)).containsExactly("1", "3");

        setNode(3, true, 2);
        assertThat(suspicions.shunned(map, 0)).containsExactly("1");
    }

    private void dropThird() {
        setNode(3, false, 1);
        next(WANTED);
        hear(ChainEvent.Kind.ADOPTED, 1);
    }

    private void next(List<Long> wanted) {
        group = Chains.next(group, map, wanted, _ -> true);
    }

    private void hear(ChainEvent.Kind kind, long disk) {
        group = Chains.after(event(kind, disk), report(disk), group, map);
    }

    private ChainEvent event(ChainEvent.Kind kind, long disk) {
        return ChainEvent.newBuilder()
                .setKind(kind)
                .setVersion(group.getVersion())
                .setDisk(disk)
                .build();
    }

    private ChainReport report(long disk) {
        Node node = map.nodeOf(disk);
        return ChainReport.newBuilder()
                .setNode(node.getName())
                .setIncarnation(node.getIncarnation())
                .build();
    }

    private void setNode(long disk, boolean up, long incarnation) {
        String name = Long.toString(disk);
        change(MapUpdate.newBuilder()
                .addNodes(Node.newBuilder().setName(name).setUp(up).setIncarnation(incarnation))
                .addDisks(Disk.newBuilder().setId(disk).setNode(name).setUp(true)));
    }

    private void change(MapUpdate.Builder update) {
        map = map.with(
                update.setBaseEpoch(map.epoch()).setEpoch(map.epoch() + 1).build());
    }

    private String lineup() {
        return group.getMembersList().stream()
                .map(member -> member.getDisk() + " " + member.getState())
                .collect(Collectors.joining(", "));
    }
}
