package io.cairn.system.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cairn.system.command.Shell;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive's scripts, unpacked in a directory with a space in its name. */
class ArchiveTest {
    private static final String JAVA = "export JAVA_HOME=${JAVA%/bin/java}; ";

    @TempDir
    static Path root;

    private static Shell shell;

    @BeforeAll
    static void unpack() throws Exception {
        Archive.require();
        shell = new Shell(root);
        shell.ok("""
                mkdir 'an install' && tar -xzf %s -C 'an install' --strip-components=1 && ln -s 'an install/bin/cairn' link
                mkdir stub && cp 'an install/bin/mount.cairn' stub
                printf '#!/bin/sh\\necho "$@" >&2\\n' >stub/cairn && chmod +x stub/cairn
                """.formatted(Archive.FILE));
    }

    @Test
    void itHoldsTheNativeLibrariesOfBothProcessorsAndWhatOperatorsNeed() throws Exception {
        assertThat(shell.ok("cd 'an install'; find * -type f").lines())
                .contains("native/librocksdbjni-linux64.so", "native/librocksdbjni-linux-aarch64.so")
                .contains(
                        "native/libnetty_transport_native_epoll_x86_64.so",
                        "native/libnetty_transport_native_epoll_aarch_64.so")
                .contains("native/libnetty_tcnative_linux_x86_64.so", "native/libnetty_tcnative_linux_aarch_64.so")
                .contains("systemd/cairn@.service", "hadoop/cairn-hadoop.jar", "docs/operating.md", "LICENSE");
    }

    @Test
    void theCommandRunsThroughALinkWithNowhereToKeepCaches() throws Exception {
        assertThat(shell.ok(JAVA + "CAIRN_CACHE=/dev/null/cache ./link --version"))
                .isEqualTo("cairn " + Archive.VERSION + "\n");
    }

    @Test
    void theMountHelperPassesOnItsOwnOptionsAndRefusesThoseThatItCannotHonour() throws Exception {
        assertThat(
                        shell.run(
                                "stub/mount.cairn cairn /a -n -o 'ro,credential=/my key,write-behind,_netdev,nofail,x-systemd.automount'"))
                .isEqualTo(
                        new Shell.Outcome(0, "", "mount --read-only=true --credential=/my key --write-behind -- /a\n"));

        Shell.Outcome refused = shell.run("stub/mount.cairn cairn /a -o rw,noexec");
        assertThat(refused.status()).isOne();
        assertThat(refused.err()).startsWith("mount.cairn: 'noexec' is not an option");
    }

    @Test
    @Tag("slow")
    void theFirstCommandHasTheCachesMadeAndLaterOnesUseThem() throws Exception {
        String setting = JAVA + "export CAIRN_CACHE=cache; ";
        shell.ok(setting + "./link --version");

        await().atMost(Duration.ofMinutes(4))
                .until(() -> shell.run("find cache -name command.aot").out().contains("command.aot"));

        shell.ok(setting + "./link --train");
        assertThat(shell.run(setting + "bash -x link --version").err()).contains("-XX:AOTCache=");
    }
}
