package io.cairn.client.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.SharedRun;
import org.junit.jupiter.api.Test;

class CopyOnWriteTest {
    @Test
    void aFileWithTooManyRunsFirstCopiesItsShortestNeighbours() {
        Content.Builder content = Content.newBuilder();
        for (int run = 0; run < 1024; run++) {
            content.addShared(
                    SharedRun.newBuilder().setStart(10L * run).setEnd(10L * run + (run == 7 || run == 8 ? 1 : 9)));
        }
        assertThat(CopyOnWrite.due(content.build(), 9)).isEmpty();
        assertThat(CopyOnWrite.due(content.build(), 11)).containsExactly(Ranges.of(11, 12));

        content.addShared(SharedRun.newBuilder().setStart(20_000).setEnd(20_001));
        assertThat(CopyOnWrite.due(content.build(), 11)).containsExactly(Ranges.of(70, 71), Ranges.of(80, 81));
    }

    @Test
    void scatteredGrantsGiveWayToAWholeRunOfWrittenObjects() {
        Content.Builder content =
                Content.newBuilder().addWritten(Ranges.of(0, 5)).addWritten(Ranges.of(6, 1000));
        assertThat(CopyOnWrite.toGrant(content.build(), Ranges.of(7, 8))).isEqualTo(Ranges.of(7, 8));

        for (int index = 100; index < 300; index += 2) {
            content.addGranted(Ranges.of(index, index + 1));
        }
        assertThat(CopyOnWrite.toGrant(content.build(), Ranges.of(7, 8))).isEqualTo(Ranges.of(6, 1000));
    }
}
