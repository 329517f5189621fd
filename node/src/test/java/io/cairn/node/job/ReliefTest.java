package io.cairn.node.job;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DiskStatus;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.NodeStatus;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReliefTest {
    @ParameterizedTest
    @CsvSource(useHeadersInDisplayName = true, textBlock = """
            administrator, manager, full,  purged
            false,         node1,   true,  true
            false,         node1,   false, false
            false,         '',      false, false
            true,          node1,   false, false
            true,          '',      false, true
            """)
    void trashIsPurgedOnlyForADiskThatIsSeenToBeFullOrOnAnAdministratorsWord(
            boolean administrator, String manager, boolean full, boolean purged) {
        DiskStatus.Builder disk = DiskStatus.newBuilder().setUp(true).setFreeBytes(full ? 0 : 1L << 40);
        ClusterStatus status = ClusterStatus.newBuilder()
                .setManager(manager)
                .addNodes(NodeStatus.newBuilder().addDisks(disk))
                .build();

        assertThat(Relief.believes(
                        Identity.newBuilder().setAdministrator(administrator).build(), status))
                .isEqualTo(purged);
    }

    @Test
    void oneShardThatFreesSpaceIsEnoughAndNoneNeedsAll() {
        CompletableFuture<MetadataReply> silent = new CompletableFuture<>();
        CompletableFuture<MetadataReply> idle = completedFuture(MetadataReply.getDefaultInstance());
        CompletableFuture<MetadataReply> freeing =
                completedFuture(MetadataReply.newBuilder().setFreeing(true).build());

        assertThat(Relief.anyFreeing(List.of(silent, idle, freeing)))
                .isCompletedWithValueMatching(MetadataReply::getFreeing);
        assertThat(Relief.anyFreeing(List.of(silent, idle))).isNotDone();
        assertThat(Relief.anyFreeing(List.of(idle, idle))).isCompletedWithValueMatching(reply -> !reply.getFreeing());
    }
}
