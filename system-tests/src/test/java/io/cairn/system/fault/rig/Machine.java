package io.cairn.system.fault.rig;

import io.cairn.node.NodeConfig;
import io.cairn.node.NodeMain;
import io.cairn.system.Jvms;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One node's process and volumes. */
public final class Machine implements AutoCloseable {
    /** No user has groups this high. */
    private static final int FIRST_GID = 2_000_000;

    private final NodeConfig config;
    private final Folder directory;
    private final List<Folder> disks;
    private final Path log;
    private Duration skew = Duration.ZERO;
    private volatile Process process;
    private boolean frozen;
    private boolean closed;

    Machine(NodeConfig config, Folder directory, List<Folder> disks, Path log) throws IOException {
        this.config = config;
        this.directory = directory;
        this.disks = disks;
        this.log = Files.createFile(log);
        config.save();
        Kernel.run("sync", "-f", directory.path());
    }

    public String name() {
        return config.name();
    }

    public Network.Party party() {
        return new Network.Party(
                FIRST_GID + config.address().getPort(), config.address().getPort());
    }

    public Folder directory() {
        return directory;
    }

    public List<Folder> disks() {
        return disks;
    }

    public Path log() {
        return log;
    }

    /** 0 if it has been killed. */
    public long pid() {
        return process == null ? 0 : process.pid();
    }

    /** Returns without waiting for the node. It dies with the calling thread, should that be killed. */
    public synchronized void start() throws IOException {
        if (closed) {
            throw new IOException("the run has ended");
        }
        // Linux shares the processors out by session, so in the test's own a node would starve beside other clusters.
        List<String> command = new ArrayList<>(
                List.of("setsid", "setpriv", "--regid=" + party().gid(), "--clear-groups", "--pdeathsig=KILL"));
        command.addAll(javaCommand());
        command.add(directory.path().toString());
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
        setClock(skew);
    }

    /** With SIGKILL. Returns once the process is gone. */
    public synchronized void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
        process = null;
        frozen = false;
    }

    /** With SIGTERM. Returns once the process is gone. */
    public synchronized void stop() {
        process.destroy();
        process.onExit().join();
        process = null;
    }

    public void freeze() {
        Kernel.signal(process, Kernel.SIGSTOP);
        frozen = true;
    }

    public void thaw() {
        Kernel.signal(process, Kernel.SIGCONT);
        frozen = false;
    }

    /** Steps the wall clock that the node was given, never the machine's. */
    public void setClock(Duration ahead) throws IOException {
        skew = ahead;
        process.outputWriter().append(ahead + "\n").flush();
    }

    @Override
    public String toString() {
        return name();
    }

    @Override
    public synchronized void close() {
        closed = true;
        kill();
    }

    private static List<String> javaCommand() {
        List<String> flags = new ArrayList<>(NodeMain.JVM_FLAGS);
        flags.addAll(Jvms.nodeFlags());
        flags.add("-Duser.timezone=UTC");
        flags.add("-Dcairn.erasure.quiet=PT0.5S");
        return Jvms.command(WatchedNode.class, flags);
    }

    NodeConfig config() {
        return config;
    }

    boolean isRunning() {
        return process != null && !frozen;
    }

    boolean hasExitedByItself() {
        return process != null && !process.isAlive();
    }

    List<Volume> volumes() {
        return Stream.concat(Stream.of(directory), disks.stream())
                .map(Folder::volume)
                .distinct()
                .toList();
    }
}
