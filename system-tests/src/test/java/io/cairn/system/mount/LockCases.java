package io.cairn.system.mount;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.system.model.Libc;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

abstract class LockCases extends Cases {
    private static final int LOCK_EX = 2;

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

    @Test
    void aLockThatIsGrantedAfterItsWaiterWasKilledIsGivenBack() throws Exception {
        sh("""
                exec 3> $A/lock; flock 3
                timeout --foreground --signal KILL 0.1 flock $B/lock true 3>&- || true
                flock --unlock 3; flock --timeout 20 3
                """);
    }

    /** The kernel tends to give the second open file the first one's address, and so its name as an owner of locks. */
    @Test
    void aCloseThatIsStillCommittingLeavesTheNextOpensLockAlone() throws Exception {
        Path file = Files.createFile(a.resolve("f"));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mapped;
            try (FileChannel first = FileChannel.open(file, READ, WRITE)) {
                Libc.call("flock", descriptorOf(file), LOCK_EX);
                mapped = first.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 20, arena);
            }
            mapped.fill((byte) 1);
        }
        try (FileChannel second = FileChannel.open(file)) {
            Libc.call("flock", descriptorOf(file), LOCK_EX);
            second.force(true);
            assertThat(sh("flock --nonblock $B/f echo taken || echo refused")).isEqualTo("refused\n");
        }
    }

    private static int descriptorOf(Path file) throws IOException {
        Path real = file.toRealPath();
        for (File link : new File("/proc/self/fd").listFiles()) {
            try {
                if (Files.readSymbolicLink(link.toPath()).equals(real)) {
                    return Integer.parseInt(link.getName());
                }
            } catch (NoSuchFileException _) {
                // It has been closed since the listing, as the listing's own has.
            }
        }
        throw new AssertionError(file + " is not open");
    }
}
