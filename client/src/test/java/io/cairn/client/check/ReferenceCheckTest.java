package io.cairn.client.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.Defaults;
import io.cairn.protocol.layout.Counts;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CountedRun;
import io.cairn.protocol.wire.Layer;
import io.cairn.protocol.wire.ScannedInode;
import io.cairn.protocol.wire.SharedRun;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReferenceCheckTest implements ReferenceCheck.Records {
    private static final long CONTENT = 7;

    private final List<ScannedInode> files = List.of(showing(20, 0, 3), showing(21, 1, 3));
    private final List<Layer> layers = new ArrayList<>();
    private boolean changing;

    @Test
    void rightCountsPass() throws IOException {
        layers.add(counting(2));
        assertThat(check()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aWrongCountNamesAFileThatShowsTheObjects(int count) throws IOException {
        layers.add(counting(count));
        assertThat(check()).containsExactly(new ReferenceCheck.Fault(CONTENT, 21));
    }

    @Test
    void aMissingRecordAndOneThatNoFileNeedsAreBothFound() throws IOException {
        layers.add(counting(2).toBuilder().setId(9).build());
        assertThat(check())
                .containsExactly(
                        new ReferenceCheck.Fault(CONTENT, 21), new ReferenceCheck.Fault(9, Defaults.ROOT_INODE));
    }

    @Test
    void aCountThatChangesMeanwhileIsNotJudged() throws IOException {
        layers.add(counting(3));
        changing = true;
        assertThat(check()).isEmpty();
    }

    @Override
    public void forEachInode(Consumer<ScannedInode> action) {
        files.forEach(action);
        if (changing) {
            layers.replaceAll(layer ->
                    layer.toBuilder().setChanges(layer.getChanges() + 1).build());
        }
    }

    @Override
    public void forEachLayer(Consumer<Layer> action) {
        layers.forEach(action);
    }

    private List<ReferenceCheck.Fault> check() throws IOException {
        return new ReferenceCheck(this).run();
    }

    private static Layer counting(int files) {
        List<CountedRun> runs = Counts.plus(Counts.plus(List.of(), Ranges.of(0, 1), 1), Ranges.of(1, 3), files);
        return Layer.newBuilder().setId(CONTENT).addAllRuns(runs).build();
    }

    private static ScannedInode showing(long inode, long start, long end) {
        return ScannedInode.newBuilder()
                .setAttributes(Attributes.newBuilder().setInode(inode))
                .setContent(Content.newBuilder()
                        .setId(CONTENT)
                        .setGeneration(inode)
                        .addShared(SharedRun.newBuilder().setStart(start).setEnd(end)))
                .build();
    }
}
