package io.cairn.system.fault.rig;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.CairnPath;
import io.cairn.system.Jvms;
import io.cairn.system.fault.history.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A client in a process of its own, so that it can be killed or frozen. What it is told goes into a ledger. */
public final class WriterProcess implements AutoCloseable {
    private static final AtomicLong STARTED = new AtomicLong();

    private final Rig rig;
    private final Path log;
    private final Process process;
    private final Thread listener;
    private final AtomicLong records = new AtomicLong();

    private WriterProcess(Rig rig, CairnPath path, int appenders, Ledger ledger) throws IOException {
        long number = STARTED.incrementAndGet();
        this.rig = rig;
        log = rig.folder().resolve("writer" + number + ".log");
        List<String> command = new ArrayList<>(List.of("setpriv", "--pdeathsig=KILL"));
        command.addAll(Jvms.client(WriterMain.class, "-Xmx128m"));
        command.addAll(List.of(
                rig.folder().resolve("credential").toString(),
                path.toString(),
                Long.toString(number << Integer.SIZE),
                Integer.toString(appenders)));
        process = new ProcessBuilder(command).redirectError(log.toFile()).start();
        listener = Thread.ofPlatform()
                .daemon()
                .start(() -> process.inputReader().lines().forEach(line -> {
                    String[] words = line.split(" ", -1);
                    ledger.acknowledge(Long.parseLong(words[0]), Long.parseLong(words[1]));
                    records.incrementAndGet();
                }));
    }

    /** Locks the file, and writes it from the start with a sync after each record. Its values are above 2^32. */
    public static WriterProcess alone(Rig rig, CairnPath path, Ledger ledger) throws IOException {
        return appending(rig, path, 0, ledger);
    }

    public static WriterProcess appending(Rig rig, CairnPath path, int threads, Ledger ledger) throws IOException {
        return rig.own(new WriterProcess(rig, path, threads, ledger));
    }

    /** Waits for so many more records. Fails if a call of the writer's has. */
    public void awaitRecords(int count) throws IOException {
        long goal = records.get() + count;
        rig.await("a writer to get on", records::get, written -> written >= goal || !process.isAlive());
        requireNoFailure();
    }

    /** Waits for a call to fail, and gives the error. */
    public String awaitFailure() throws IOException, InterruptedException {
        rig.await("a writer to fail", process::isAlive, alive -> !alive);
        listener.join();
        return Files.readString(log);
    }

    public void freeze() {
        Kernel.signal(process, Kernel.SIGSTOP);
    }

    public void thaw() {
        Kernel.signal(process, Kernel.SIGCONT);
    }

    /** Returns once the ledger has all that the writer was told. Fails if a call of the writer's has. */
    public void kill() throws IOException, InterruptedException {
        requireNoFailure();
        close();
        listener.join();
    }

    /** Through the handle, which leaves the output to be read. */
    @Override
    public void close() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    private void requireNoFailure() throws IOException {
        assertThat(process.isAlive())
                .as("a writer runs on: %s", Files.readString(log))
                .isTrue();
    }
}
