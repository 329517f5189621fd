package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.system.fault.history.Ledger;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import io.cairn.system.fault.rig.WriterProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

/** A lone writer's syncs commit nothing to the shard, so each of these leaves a size that must be recovered. */
class LostWriterTest {
    private static final CairnPath PATH = CairnPath.of("/journal");

    private final Ledger ledger = new Ledger();

    @Slow
    @Test
    void aKilledWritersFileHasAllThatItSynced() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            startWriter(rig).kill();

            ledger.check(rig.connect(), PATH);
        });
    }

    @Slow
    @Test
    void aWriterKilledTogetherWithTheShardsLeaderLosesNothingThatItSynced() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            WriterProcess writer = startWriter(rig);
            Machine leader = rig.shardLeader();

            leader.freeze();
            writer.kill();
            leader.kill();

            Cairn heir = rig.connect();
            ledger.check(heir, PATH);
            takeOver(heir);
            leader.start();
            rig.awaitHealth();
            ledger.check(rig.connect(), PATH);
        });
    }

    @Slow
    @Test
    void aFrozenWriterIsFencedAndToldSoAndWritesOverNothing() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            WriterProcess writer = startWriter(rig);

            writer.freeze();
            takeOver(rig.connect());
            writer.thaw();

            assertThat(writer.awaitFailure()).contains("out of touch");
            ledger.check(rig.connect(), PATH);
        });
    }

    private WriterProcess startWriter(Rig rig) throws IOException {
        WriterProcess writer = WriterProcess.alone(rig, PATH, ledger);
        writer.awaitRecords(50);
        return writer;
    }

    /** Takes the writer's lock, and adds records where its next ones would go. */
    private void takeOver(Cairn heir) throws IOException {
        try (CairnFile file = heir.open(PATH, Access.CREATE)) {
            file.lock(0, Long.MAX_VALUE, false);
            for (long value = 0; value < 10; value++) {
                ledger.acknowledge(value, file.append(ByteBuffer.wrap(Ledger.record(value))));
            }
        }
    }
}
