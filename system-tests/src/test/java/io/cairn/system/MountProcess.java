package io.cairn.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import io.cairn.cli.Main;
import io.cairn.system.model.Libc;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A mount in a process of its own, which dies with the thread that started it. A new process closes its copies of the
 * test's files, so a test must start none while it has a file open on a mount that cannot answer.
 */
public record MountProcess(Path root, Process process) implements Closeable {
    /** Skips the test where nothing can be mounted, unless that is CI. */
    public static void requireRoot() {
        if (!"true".equals(System.getenv("CI"))) {
            assumeTrue(new UnixSystem().getUid() == 0 && Files.exists(Path.of("/dev/fuse")), "needs root and FUSE");
        }
    }

    /** Returns without waiting for the mount. */
    public static MountProcess launch(Path root, Path credential, int gid, String... options) throws IOException {
        List<String> command =
                new ArrayList<>(List.of("setpriv", "--regid=" + gid, "--clear-groups", "--pdeathsig=KILL"));
        command.addAll(Jvms.client(Main.class, "-Xmx256m"));
        command.addAll(List.of("--credential=" + credential, "mount", "--foreground", root.toString()));
        command.addAll(List.of(options));
        File log = root.resolveSibling(root.getFileName() + ".log").toFile();
        return new MountProcess(
                root, new ProcessBuilder(command).redirectError(log).start());
    }

    public MountProcess awaitMounted() throws IOException {
        assertThat(process.inputReader().readLine()).as(log()).startsWith("Cairn is mounted");
        return this;
    }

    public String log() throws IOException {
        return Files.readString(root.resolveSibling(root.getFileName() + ".log"));
    }

    /** Aborts the mount, so that nothing can be left waiting on it, however the test went. */
    @Override
    public void close() throws IOException {
        new ProcessBuilder("umount", "-cfl", root.toString()).start().onExit().join();
        process.destroyForcibly().onExit().join();
    }

    public void signal(int signal) throws IOException {
        Libc.call("kill", Math.toIntExact(process.pid()), signal);
    }
}
