package io.cairn.cli.mount;

import io.cairn.cli.command.Session;
import io.cairn.cli.console.Errors;
import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.os.ProcessStat;
import io.cairn.client.ClientOptions;
import io.cairn.mount.Mount;
import io.cairn.mount.MountedDirectory;
import io.cairn.mount.MountedDirectory.Synced;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** The steps of mounting and unmounting that several commands take. */
public final class Mounts {
    /** A mount's process outlives its directory while a bind mount or another namespace still has the mount. */
    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(5);

    private static final Duration POLL = Duration.ofMillis(10);
    private static final String LOST = "has lost changes that were not synced. Its log says why.";

    private Mounts() {}

    /** Mounts the local cluster in the background, unless it is mounted there already. */
    public static void mountLocal(LocalCluster cluster, Path directory, boolean writeBehind, Session session)
            throws IOException {
        ClientOptions client = cluster.clientOptions().withTimeout(MountCommand.DEFAULT_TIMEOUT);
        Optional<MountedDirectory> existing = clear(directory, session);
        if (existing.isEmpty()) {
            BackgroundMount.start(
                    prepare(directory, session),
                    new Mount.Options(client, false, false, writeBehind),
                    session.console());
        } else if (existing.get().belongsTo(client)) {
            session.console().println("Cairn is mounted at " + existing.get().path() + ".");
            if (writeBehind) {
                session.console().note("It was mounted already, and keeps its options. 'cairn umount' ends it.");
            }
        } else {
            throw Errors.cannot("mount", directory, "another cluster is mounted there. Run 'cairn umount' first.");
        }
    }

    /** Unmounts the local cluster everywhere, in use or not. A failure is reported, and the rest go on. */
    public static void unmountLocal(LocalCluster cluster, Session session) throws IOException {
        if (Files.exists(cluster.credential())) {
            for (MountedDirectory mount : MountedDirectory.of(cluster.clientOptions())) {
                session.attempt(() -> {
                    unmount(mount, true, session);
                    session.console().println("Unmounted " + mount.path() + ".");
                });
            }
        }
    }

    static Optional<MountedDirectory> find(Path directory) throws IOException {
        try {
            return MountedDirectory.at(directory);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Takes a dead mount off the directory, and gives a live one. */
    static Optional<MountedDirectory> clear(Path directory, Session session) throws IOException {
        Optional<MountedDirectory> mount = find(directory);
        if (mount.isEmpty()) {
            return mount;
        }
        Synced synced = mount.get().sync(session.options().timeout());
        if (synced instanceof Synced.Dead) {
            mount.get().abort();
            return clear(directory, session);
        }
        if (synced instanceof Synced.Lost) {
            session.console().note("The mount at " + mount.get().path() + " " + LOST);
        }
        return mount;
    }

    /** Makes the directory if need be, and gives its real path. */
    static Path prepare(Path directory, Session session) throws IOException {
        Path real;
        try {
            real = Files.createDirectories(directory).toRealPath();
        } catch (FileAlreadyExistsException e) {
            throw Errors.cannot("mount", directory, "not a directory");
        } catch (IOException e) {
            throw Errors.cannot("mount", directory, e);
        }
        Path home = ClientOptions.home();
        if (Files.exists(home) && home.toRealPath().startsWith(real)) {
            throw Errors.cannot("mount", directory, "that would hide " + home + ". Choose another directory.");
        }
        try (Stream<Path> entries = Files.list(real)) {
            if (entries.findAny().isPresent()) {
                session.console().note("What " + real + " holds is hidden until it is unmounted.");
            }
        }
        return real;
    }

    static void unmount(MountedDirectory mount, boolean force, Session session) throws IOException {
        switch (mount.sync(session.options().timeout())) {
            case Synced.Durable(long pid) -> {
                if (remove(mount, force, session)) {
                    awaitExit(pid, session);
                }
            }
            case Synced.Lost _ -> {
                try {
                    remove(mount, force, session);
                } catch (IOException e) {
                    throw new IOException(e.getMessage() + " It also " + LOST, e);
                }
                throw new IOException("unmounted " + mount.path() + ", but it " + LOST);
            }
            case Synced.Dead _ -> {
                mount.abort();
                session.console()
                        .note(("The process that served %s had ended. What was synced is safe, and without"
                                        + " --write-behind so is what was closed.")
                                .formatted(mount.path()));
            }
            case Synced.Silent _ -> {
                if (!force) {
                    throw new IOException(("cannot unmount %s: it has not made its writes durable in time. Run 'cairn"
                                    + " status' to see what is wrong, or add --force to give them up.")
                            .formatted(mount.path()));
                }
                mount.abort();
                throw new IOException(
                        "unmounted %s by force. Writes that were not synced may be lost.".formatted(mount.path()));
            }
        }
    }

    /** Says whether that took no force. */
    private static boolean remove(MountedDirectory mount, boolean force, Session session) throws IOException {
        try {
            mount.unmount();
            return true;
        } catch (IOException e) {
            if (!force) {
                throw new IOException(
                        "cannot unmount %s: %s. End the programs that use it, or add --force."
                                .formatted(mount.path(), e.getMessage()),
                        e);
            }
            mount.abort();
            session.console().note(mount.path() + " was in use. The programs that use it will get errors.");
            return false;
        }
    }

    private static void awaitExit(long pid, Session session) throws IOException {
        long deadline = System.nanoTime() + EXIT_PATIENCE.toNanos();
        while (ProcessStat.of(pid).isPresent() && System.nanoTime() - deadline < 0) {
            session.requireNoSignal(POLL);
        }
    }
}
