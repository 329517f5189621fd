package io.cairn.manager;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ProvidePool;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CodedPoolsTest {
    private static final Code CODE = new Code(4, 2);

    private final FakeCluster cluster = FakeCluster.running(3);

    @Test
    void shardsAreOnSeparateHostsAndSpreadEvenlyOverRacks() throws CairnException {
        IntStream.rangeClosed(4, 9).forEach(number -> cluster.add("node" + number, "rack" + (number + 2) / 3));
        provide();

        assertThat(cluster.status().getDegradedGroups()).isZero();
        assertThat(CodedGroup.all(cluster.map()))
                .hasSizeGreaterThanOrEqualTo(32)
                .allSatisfy(coded -> {
                    assertThat(hostsOf(coded)).doesNotHaveDuplicates();
                    assertThat(hostsOf(coded).stream()
                                    .map(host -> cluster.entry(host).getRack()))
                            .containsExactlyInAnyOrder("rack1", "rack1", "rack2", "rack2", "rack3", "rack3");
                });
    }

    @Test
    void aCodeThatIsWiderThanTheClusterIsRefused() {
        assertThatThrownBy(this::provide).hasMessageContaining("only 3 with a disk, not 6");
        assertThat(cluster.map().pools()).hasSize(1);
    }

    @Test
    void onlyTheShardsOfANodeThatIsOutAreRebuiltAndTheOthersStay() throws CairnException {
        grow(7);
        provide();
        List<List<String>> before = hosts();
        cluster.node("node7").running = false;
        cluster.run(ofSeconds(10));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.DEGRADED);
        assertThat(rebuilding()).isEmpty();

        cluster.run(FakeCluster.GRACE.plusSeconds(20));
        assertThat(rebuilding()).hasSize((int)
                before.stream().filter(hosts -> hosts.contains("node7")).count());
        assertThat(cluster.status().getLostGroupsList()).isEmpty();
        for (int group = 0; group < before.size(); group++) {
            List<String> now = hosts().get(group);
            assertThat(now).doesNotHaveDuplicates().doesNotContain("node7");
            assertThat(before.get(group))
                    .zipSatisfy(now, (old, host) -> assertThat(old).isIn(host, "node7"));
        }

        reportRebuilt(rebuilding().stream()
                .map(group -> group.toBuilder().setLostEpoch(1).build())
                .toList());
        assertThat(rebuilding()).isNotEmpty();
        reportRebuilt(rebuilding());
        assertThat(cluster.status().getDegradedGroups()).isZero();
    }

    @Test
    void nothingIsGivenUpWhileTooFewShardsAreLeftToRebuildFrom() throws CairnException {
        grow(9);
        provide();
        List<String> gone = List.of("node7", "node8", "node9");
        List<List<String>> hit =
                hosts().stream().filter(hosts -> hosts.containsAll(gone)).toList();
        gone.forEach(node -> cluster.node(node).running = false);
        cluster.run(FakeCluster.GRACE.plusSeconds(20));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.UNAVAILABLE);
        assertThat(cluster.status().getLostGroupsList().stream()
                        .filter(group -> Code.isShard(GroupId.decode(group).pool())))
                .isNotEmpty()
                .hasSize(3 * hit.size());

        cluster.node("node9").restart();
        cluster.run(ofSeconds(20));
        assertThat(CodedGroup.all(cluster.map())).allMatch(coded -> coded.margin() >= 0);
    }

    @Test
    void positionsSplitTogetherAndMoveToNewNodesWithNoRebuilding() throws CairnException {
        grow(6);
        provide();
        int before = CodedGroup.all(cluster.map()).size();
        grow(10);
        cluster.run(ofSeconds(30));

        assertThat(cluster.epochs)
                .allSatisfy(map -> assertThat(CodedGroup.all(map))
                        .allMatch(coded -> coded.positions().stream().noneMatch(Group::getRebuilding)));
        assertThat(hosts())
                .hasSizeGreaterThan(before)
                .allSatisfy(hosts -> assertThat(hosts).doesNotHaveDuplicates())
                .anyMatch(hosts -> hosts.contains("node10"));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    private void grow(int size) {
        IntStream.rangeClosed(cluster.nodes.size() + 1, size).forEach(number -> cluster.add("node" + number, "rack1"));
    }

    private void provide() throws CairnException {
        cluster.run(ofSeconds(10));
        cluster.term
                .requests()
                .providePool(
                        ProvidePool.newBuilder().setErasure(CODE.toErasure()).build());
        cluster.run(ofSeconds(2));
    }

    private void reportRebuilt(List<Group> groups) throws CairnException {
        cluster.term.hear(cluster.node("node1").report(cluster.map(), _ -> true).toBuilder()
                .addAllRebuilt(groups)
                .build());
        cluster.run(ofSeconds(1));
    }

    private List<Group> rebuilding() {
        return cluster.map().groups().values().stream()
                .filter(Group::getRebuilding)
                .toList();
    }

    private List<List<String>> hosts() {
        return CodedGroup.all(cluster.map()).stream().map(this::hostsOf).toList();
    }

    private List<String> hostsOf(CodedGroup coded) {
        return coded.positions().stream()
                .flatMap(group -> group.getActiveDisksList().stream())
                .map(disk -> cluster.map().nodeOf(disk).getName())
                .toList();
    }
}
