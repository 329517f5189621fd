package io.cairn.system.mount;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.mount.bridge.Bridge;
import io.cairn.system.MountProcess;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Observer;
import io.cairn.system.fault.rig.Rig;
import io.cairn.system.model.Libc;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two mounts of a cluster that is being harmed. Run it with {@code system-tests/faults scenarios MountFaultTest}. */
@Tag("slow")
class MountFaultTest {
    private static final int SIGCONT = 18;
    private static final int SIGSTOP = 19;

    private interface Scenario {
        void play(Rig rig, MountProcess a, MountProcess b) throws Exception;
    }

    @Test
    void aFrozenMountLosesItsLockAndItsLaterWritesFail() throws Exception {
        play((_, a, b) -> {
            FileChannel frozen = FileChannel.open(a.root().resolve("f"), CREATE, WRITE);
            frozen.lock();
            Cases.write(frozen, 0, Cases.filled(100, 1));
            frozen.force(true);
            a.signal(SIGSTOP);
            try (FileChannel taker = FileChannel.open(b.root().resolve("f"), WRITE)) {
                taker.lock();
                Cases.write(taker, 0, Cases.filled(100, 2));
                a.signal(SIGCONT);
                assertThatIOException().isThrownBy(() -> frozen.truncate(10));
                assertThatThrownBy(() -> Libc.call("getxattr", a.root().toString(), Bridge.SYNC_ATTRIBUTE, 0L, 0L))
                        .hasMessage("EIO");
                assertThatIOException().isThrownBy(() -> {
                    try (frozen) {
                        Cases.write(frozen, 0, Cases.filled(200, 3));
                    }
                });
            }
            for (MountProcess mount : List.of(a, b)) {
                assertThat(mount.root().resolve("f")).hasBinaryContent(Cases.filled(100, 2));
            }
        });
    }

    @Test
    void aTruncateWhoseReplyIsLostTakesEffectOnceAndALaterAppendSurvives() throws Exception {
        play((rig, a, b) -> {
            Path seen = Files.writeString(b.root().resolve("f"), "kept, cut");
            String path = a.root().resolve("f").toString();
            // The truncate must be the first request to lose its reply, so the kernel's lookup before it has to hit the
            // cache. That is granted only on what nobody else has changed for a second.
            Libc.call("truncate", path, 8L);
            Thread.sleep(Duration.ofMillis(1500));
            assertThat(a.root().resolve("f")).hasSize(8);
            rig.network().cutPackets(rig.shardLeader().party(), rig.network().clients());
            FutureTask<Object> truncate = inBackground(() -> Libc.call("truncate", path, 4L));
            rig.await("the truncate to take effect", () -> Files.size(seen), size -> size == 4);
            Files.writeString(seen, " and added", APPEND);
            assertThat(truncate).isNotDone();
            rig.network().heal();
            truncate.get();
            assertThat(a.root().resolve("f")).hasContent("kept and added");
        });
    }

    @Test
    void truncatingAndExtendingWhileAReplicaSyncsLeavesAllReplicasTheSame() throws Exception {
        play((rig, a, b) -> {
            Path model = rig.folder().resolve("model");
            try (RandomAccessFile file =
                            new RandomAccessFile(a.root().resolve("f").toFile(), "rw");
                    RandomAccessFile local = new RandomAccessFile(model.toFile(), "rw")) {
                Machine absent = rig.machines().getLast();
                absent.kill();
                byte[] bytes = randomBytes(rig, 3 << 20);
                file.write(bytes);
                local.write(bytes);
                file.getFD().sync();
                // More to copy, so that the sync lasts.
                Files.write(a.root().resolve("ballast"), new byte[48 << 20]);
                absent.start();
                do {
                    long cut = rig.random().nextLong(2 << 20, local.length());
                    byte[] tail = randomBytes(rig, 100_000);
                    for (RandomAccessFile each : List.of(file, local)) {
                        each.setLength(cut);
                        each.seek(cut + 50_000);
                        each.write(tail);
                        each.setLength(4 << 20);
                    }
                } while (!rig.observer().status().getProblemsList().isEmpty());
            }
            for (Machine machine : rig.machines()) {
                rig.awaitHealth();
                assertThat(Arrays.mismatch(copyOn(machine, rig, 4 << 20), Files.readAllBytes(model)))
                        .isEqualTo(-1);
            }
            assertThat(Files.mismatch(b.root().resolve("f"), model)).isEqualTo(-1);
        });
    }

    @Test
    void aReadGoesOnWhileEachMemberOfItsChainStopsInTurn() throws Exception {
        play((rig, a, b) -> {
            int part = 16 << 20;
            byte[] bytes = randomBytes(rig, 3 * part);
            Files.write(a.root().resolve("f"), bytes);
            try (InputStream file = Files.newInputStream(b.root().resolve("f"))) {
                int position = 0;
                for (Machine machine : rig.machines()) {
                    machine.freeze();
                    byte[] expected = Arrays.copyOfRange(bytes, position, position + part);
                    assertThat(Arrays.mismatch(file.readNBytes(part), expected)).isEqualTo(-1);
                    position += part;
                    machine.thaw();
                    rig.awaitHealth();
                }
            }
        });
    }

    private static void play(Scenario scenario) throws IOException, InterruptedException {
        MountProcess.requireRoot();
        Rig.run(Layout.ofNodes(3), rig -> {
            // To the firewall, only the first mount is a client.
            scenario.play(
                    rig,
                    rig.mount("a", rig.network().clients()),
                    rig.mount("b", rig.machines().getFirst().party()));
        });
    }

    private static byte[] copyOn(Machine machine, Rig rig, int length) {
        Observer observer = rig.observer();
        Callable<Optional<byte[]>> read = () -> {
            observer.map();
            return observer.firstObjectOf("/f")
                    .flatMap(object ->
                            observer.diskServing(object, machine).flatMap(disk -> observer.read(disk, object, length)));
        };
        // An object does not store the hole at its end.
        return Arrays.copyOf(
                rig.await(machine + " to answer", read, Optional::isPresent).orElseThrow(), length);
    }

    private static FutureTask<Object> inBackground(Callable<Object> work) {
        FutureTask<Object> task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    private static byte[] randomBytes(Rig rig, int length) {
        byte[] bytes = new byte[length];
        rig.random().nextBytes(bytes);
        return bytes;
    }
}
