package io.cairn.system.mount;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.system.MountProcess;
import io.cairn.system.fault.history.Ledger;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import io.cairn.system.fault.rig.WriterProcess;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Run it with {@code system-tests/faults scenarios ManyAppendersTest}. */
@Tag("slow")
class ManyAppendersTest {
    private static final CairnPath PATH = CairnPath.of("/log");
    private static final int OBJECT_SIZE = 64 << 10;
    private static final int PROCESSES = 4;
    private static final int THREADS_PER_PROCESS = 12;
    private static final int THREADS_PER_MOUNT = 8;
    private static final int LEAST_ROUNDS = 4;
    private static final int LEAST_BORDERS = 500;

    private final Ledger ledger = new Ledger();
    private final AtomicLong values = new AtomicLong();
    private final List<WriterProcess> writers = new ArrayList<>();
    private volatile boolean stopping;

    @Test
    void everyRecordOf64AppendersIsThereOnceWhileNodesAndAppendersAreKilled() throws Exception {
        MountProcess.requireRoot();
        Rig.run(Layout.ofNodes(3), rig -> {
            Cairn cairn = rig.connect();
            cairn.setPolicy(CairnPath.ROOT, DirectoryPolicy.NONE.withObjectSize(OBJECT_SIZE));
            cairn.create(PATH).close();
            List<FutureTask<Long>> onMounts = startOnMounts(rig);
            for (int i = 0; i < PROCESSES; i++) {
                writers.add(WriterProcess.appending(rig, PATH, THREADS_PER_PROCESS, ledger));
            }
            awaitProgress();

            int rounds = 0;
            while (rounds < LEAST_ROUNDS || cairn.stat(PATH).size() / OBJECT_SIZE < LEAST_BORDERS) {
                killOneOfEach(
                        rig,
                        rounds++ % 2 == 0
                                ? rig.shardLeader()
                                : rig.allBut(rig.shardLeader()).getFirst());
            }

            stopping = true;
            for (FutureTask<Long> appender : onMounts) {
                assertThat(appender.get()).isPositive();
            }
            for (WriterProcess writer : writers) {
                writer.kill();
            }
            ledger.check(cairn, PATH);
            System.out.printf(
                    "%,d records, %,d through mounts, crossed %,d borders, while %d nodes and as many processes were killed.%n",
                    ledger.size(), values.get(), cairn.stat(PATH).size() / OBJECT_SIZE, rounds);
        });
    }

    private List<FutureTask<Long>> startOnMounts(Rig rig) throws IOException {
        List<FutureTask<Long>> appenders = new ArrayList<>();
        for (String name : List.of("a", "b")) {
            Path file = rig.mount(name, rig.network().clients()).root().resolve("log");
            for (int i = 0; i < THREADS_PER_MOUNT; i++) {
                appenders.add(new FutureTask<>(() -> appendUntilStopped(file)));
            }
        }
        appenders.forEach(appender -> Thread.ofPlatform().daemon().start(appender));
        return appenders;
    }

    /** Gives how many records it has appended. */
    private long appendUntilStopped(Path path) throws IOException, InterruptedException {
        long count = 0;
        try (FileOutputStream file = new FileOutputStream(path.toFile(), true)) {
            for (; !stopping; count++) {
                long value = values.incrementAndGet();
                file.write(Ledger.record(value));
                file.getFD().sync();
                ledger.acknowledge(value, Ledger.ANYWHERE);
                Thread.sleep(ThreadLocalRandom.current().nextInt(100));
            }
        }
        return count;
    }

    private void killOneOfEach(Rig rig, Machine node) throws IOException, InterruptedException {
        writers.removeFirst().kill();
        node.kill();
        writers.add(WriterProcess.appending(rig, PATH, THREADS_PER_PROCESS, ledger));
        awaitProgress();
        node.start();
        rig.awaitHealth();
        awaitProgress();
    }

    private void awaitProgress() throws IOException {
        for (WriterProcess writer : writers) {
            writer.awaitRecords(2 * THREADS_PER_PROCESS);
        }
    }
}
