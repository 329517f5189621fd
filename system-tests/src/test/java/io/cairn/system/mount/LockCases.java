package io.cairn.system.mount;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.channels.FileChannel;
import org.junit.jupiter.api.Test;

abstract class LockCases extends Cases {
    LockCases(TwoMounts site) {
        super(site);
    }

    @Test
    void rangesAreLockedAcrossMountsUntilTheirFileIsClosed() throws Exception {
        try (FileChannel second = FileChannel.open(b.resolve("f"), CREATE, READ, WRITE)) {
            try (FileChannel first = FileChannel.open(a.resolve("f"))) {
                first.lock(0, 10, true);
                assertThat(second.tryLock(9, 1, false)).isNull();
                assertThat(second.tryLock(10, 10, false)).isNotNull();
                assertThat(second.tryLock(0, 5, true)).isNotNull();
                assertThat(first.tryLock(15, 1, true)).isNull();
            }
            assertThat(second.tryLock(5, 5, false)).isNotNull();
        }
    }

    @Test
    void flockLetsOneMountCountAtATime() throws Exception {
        assertThat(sh("""
                echo 0 > $A/count
                count() { for i in {1..15}; do flock $1/lock sh -c "echo \\$((\\$(cat $1/count) + 1)) > $1/count"; done; }
                count $A & count $B; wait $!
                cat $A/count
                """)).isEqualTo("30\n");
    }

    @Test
    void aSignalEndsTheWaitForALockAndLeavesNoneBehind() throws Exception {
        assertThat(sh("""
                exec 3> $A/lock; flock 3
                flock --timeout 0.1 $B/lock true || echo interrupted
                flock --unlock 3; flock --nonblock 3 && echo free
                """)).isEqualTo("interrupted\nfree\n");
    }
}
