package io.cairn.node;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.protocol.wire.ExportRows;
import io.cairn.protocol.wire.ExportRows.Step;
import io.cairn.protocol.wire.RowPage;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportTest {
    @Test
    void aCutThatIsRefusedEndsItsStandstill(@TempDir Path root) throws IOException {
        try (TestCluster cluster = new TestCluster(root, 1)) {
            cluster.start(1);
            cluster.awaitStatus(status -> status.getWritable());
            cluster.export(1, 1, request(7, Step.CUT));

            cluster.export(1, 1, request(8, Step.HOLD));
            assertThatThrownBy(() -> cluster.export(1, 1, request(8, Step.CUT_HELD)))
                    .hasMessageContaining("another backup");

            RowPage page = cluster.export(1, 1, request(7, Step.READ));
            while (page.getRowsCount() > 0) {
                page = cluster.export(
                        1,
                        1,
                        request(7, Step.READ)
                                .setAfter(page.getRowsList().getLast().getKey()));
            }
            assertThatThrownBy(() -> cluster.export(1, 1, request(8, Step.CUT_HELD)))
                    .hasMessageContaining("could not all be copied");
        }
    }

    private static ExportRows.Builder request(long export, Step step) {
        return ExportRows.newBuilder().setExport(export).setStep(step);
    }
}
