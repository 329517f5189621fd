package io.cairn.mount;

import io.cairn.client.ClientOptions;
import io.cairn.client.cluster.Futures;
import io.cairn.mount.bridge.Bridge;
import io.cairn.mount.fuse.Errno;
import io.cairn.mount.fuse.MountPoint;
import io.cairn.mount.fuse.SystemError;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A directory at which some process has mounted Cairn. The kernel's table of mounts is the only record of it. */
public final class MountedDirectory {
    static final String SUBTYPE = "cairn";

    private final MountPoint point;

    /** What a mount says when it is asked to make its writes durable. */
    public sealed interface Synced {
        record Durable(long pid) implements Synced {}

        /** Some write that the mount had accepted did not reach the cluster. */
        record Lost() implements Synced {}

        /** Its process has ended. */
        record Dead() implements Synced {}

        /** It waits for the cluster, or its process is frozen. */
        record Silent() implements Synced {}
    }

    private MountedDirectory(MountPoint point) {
        this.point = point;
    }

    /** Finds the mount without asking it anything, so also a dead or frozen one. */
    public static Optional<MountedDirectory> at(Path directory) throws IOException {
        Path path = directory.toAbsolutePath();
        Path parent = path.getParent();
        Optional<MountedDirectory> named = parent == null
                ? Optional.empty()
                : find(parent.toRealPath().resolve(path.getFileName()).normalize());
        return named.isPresent() ? named : find(path.toRealPath());
    }

    /** The mounts of the cluster that these options lead to, the latest first. */
    public static List<MountedDirectory> of(ClientOptions cluster) throws IOException {
        String source = source(cluster);
        return MountPoint.all(SUBTYPE).stream()
                .filter(point -> point.source().equals(source))
                .map(MountedDirectory::new)
                .toList();
    }

    public String path() {
        return point.directory();
    }

    public boolean belongsTo(ClientOptions cluster) throws IOException {
        return point.source().equals(source(cluster));
    }

    public Synced sync(Duration patience) throws IOException {
        FutureTask<String> answer = new FutureTask<>(() -> point.attribute(Bridge.SYNC_ATTRIBUTE));
        Thread.ofPlatform().daemon().start(answer);
        try {
            return new Synced.Durable(Long.parseLong(answer.get(patience.toNanos(), TimeUnit.NANOSECONDS)));
        } catch (TimeoutException e) {
            return new Synced.Silent();
        } catch (InterruptedException e) {
            throw Futures.interrupted();
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof SystemError error) || error.is(Errno.EACCES)) {
                throw new IOException(path() + " is another user's mount", e);
            }
            return error.is(Errno.ENOTCONN) || error.is(Errno.ECONNABORTED) ? new Synced.Dead() : new Synced.Lost();
        }
    }

    /** Fails if a program is using the mount. */
    public void unmount() throws IOException {
        point.unmount();
    }

    /** Unmounts whatever state the mount is in. If root does this, the programs that use it get errors. */
    public void abort() throws IOException {
        point.abort();
    }

    /** The start of the cluster's id tells it from the others on one machine, and fits the columns of df(1). */
    static String source(ClientOptions cluster) throws IOException {
        return SUBTYPE + ":" + cluster.loadCredential().cluster().split("-", 2)[0];
    }

    MountPoint point() {
        return point;
    }

    boolean isMounted() throws IOException {
        return MountPoint.all(SUBTYPE).contains(point);
    }

    private static Optional<MountedDirectory> find(Path real) throws IOException {
        return MountPoint.all(SUBTYPE).stream()
                .filter(point -> point.directory().equals(real.toString()))
                .findFirst()
                .map(MountedDirectory::new);
    }
}
