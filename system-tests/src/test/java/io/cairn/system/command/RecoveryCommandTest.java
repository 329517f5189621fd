package io.cairn.system.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cairn.cli.local.LocalCluster;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users, a backup and a restore through the command, on node processes that encrypt everything. */
@Tag("slow")
class RecoveryCommandTest {
    @Test
    void aClusterThatGrewAndThenLostItsMetadataComesBack(@TempDir Path directory) throws Exception {
        Shell shell = new Shell(directory);
        try {
            shell.ok("""
                    head -c 9000000 /dev/urandom > file
                    cairn up --tls --port %d
                    cairn mkdir /shared
                    cairn put file /shared/file
                    cairn user add alice --subtree /shared --read-only
                    cairn user add boss --admin
                    test "$(stat -c %%a alice.credential)" = 600
                    cairn backup backup
                    cairn up --nodes 4
                    cairn --credential boss.credential user revoke admin
                    cairn down
                    rm -rf "$CAIRN_HOME"/node[123]/{manager,shard1}
                    """.formatted(LocalCluster.freePort()));
            new LocalCluster(shell.home()).startNodes();
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> shell.run("cairn status").out().contains("is missing"));

            assertThat(shell.ok("cairn restore backup")).contains("Restored the metadata");

            assertThat(shell.run("cairn ls /").err()).contains("has been revoked");
            shell.ok("""
                    cairn --credential alice.credential cat /shared/file | cmp - file
                    export CAIRN_CREDENTIAL=boss.credential
                    cairn fsck --data
                    cairn restore --resume
                    cairn put file /new
                    """);
        } finally {
            shell.run("cairn down");
        }
    }
}
