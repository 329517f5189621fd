package io.cairn.manager.member;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportsTest {
    private static final long DISK = 7;

    private final Reports reports = new Reports();

    @ParameterizedTest
    @ValueSource(strings = {"node1", "node2"})
    void aDiskThatHasMovedIsAsItsNewNodeDescribesIt(String holder) {
        reports.put(reportOf("node1"));
        reports.put(reportOf("node2"));

        assertThat(reports.workingDisks(mapWith(holder)).get(DISK).getPath()).isEqualTo(holder);
    }

    @Test
    void aNodeThatHasLeftIsForgotten() {
        reports.put(reportOf("node1"));
        reports.put(reportOf("node2"));

        reports.forgetDeparted(mapWith("node2"));

        assertThat(reports.of("node1").hasNode()).isFalse();
        assertThat(reports.of("node2").hasNode()).isTrue();
    }

    private static NodeReport reportOf(String node) {
        return NodeReport.newBuilder()
                .setNode(Node.newBuilder().setName(node))
                .addDisks(DiskReport.newBuilder().setId(DISK).setUp(true).setPath(node))
                .build();
    }

    private static ClusterMap mapWith(String node) {
        return ClusterMap.EMPTY.with(MapUpdate.newBuilder()
                .setEpoch(1)
                .addNodes(Node.newBuilder().setName(node).setUp(true))
                .addDisks(Disk.newBuilder().setId(DISK).setNode(node).setUp(true))
                .build());
    }
}
