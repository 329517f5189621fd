package io.cairn.system.mount;

import static io.cairn.system.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

abstract class RestartCases extends Cases {
    private static final int TIMED_OUT = 124;

    RestartCases(TwoMounts site) {
        super(site);
    }

    @Test
    void whileTheWholeClusterIsDownWritersWaitAndCanBeKilled() throws Exception {
        Process buffering = site.shell.start(withPlaces("exec dd of=$A/open bs=1k status=none"));
        buffering.outputWriter().append("before").flush();
        await().ignoreExceptions().until(() -> Files.size(a.resolve("open")) == 6);
        for (LocalNode node : site.cluster.nodes()) {
            node.kill();
        }
        Process patient = site.shell.start(withPlaces("echo patient | dd of=$A/f status=none"));
        try {
            String impatient = withPlaces("timeout 0.5 dd if=/dev/zero count=1 of=$B/killed");
            assertThat(site.shell.run(impatient).status()).isEqualTo(TIMED_OUT);
            assertThat(patient.isAlive()).isTrue();
        } finally {
            site.cluster.up(LocalCluster.Options.DEFAULT);
        }
        buffering.outputWriter().append(" and after").close();
        assertThat(patient.waitFor()).isZero();
        assertThat(buffering.waitFor()).isZero();
        assertThat(b.resolve("f")).hasContent("patient");
        assertThat(b.resolve("open")).hasContent("before and after");
    }
}
