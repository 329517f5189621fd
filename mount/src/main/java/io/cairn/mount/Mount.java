package io.cairn.mount;

import static java.util.Objects.requireNonNull;

import io.cairn.client.ClientOptions;
import io.cairn.client.behind.Loss;
import io.cairn.client.cluster.Futures;
import io.cairn.client.inode.CacheListener;
import io.cairn.client.inode.InodeClient;
import io.cairn.mount.bridge.Bridge;
import io.cairn.mount.fuse.Connection;
import io.cairn.mount.fuse.Device;
import io.cairn.mount.fuse.MountPoint;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.transport.DescriptorWatch;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.Identity;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves a cluster, or its credential's subtree, at a directory. The client's loop reads the kernel's requests itself, so a call crosses no thread.
 */
public final class Mount implements Closeable {
    /**
     * How to mount.
     *
     * @param lazy whether every file is opened for lazy I/O
     * @param writeBehind whether changes of names, and the closes of new files, may return before they are durable
     */
    public record Options(ClientOptions client, boolean readOnly, boolean lazy, boolean writeBehind) {}

    private final InodeClient client;
    private final Device device;
    private final MountedDirectory directory;
    private final DescriptorWatch watch;
    private final Connection connection;
    private boolean closed;

    /** On the loop. */
    private Mount(InodeClient client, Device device, MountedDirectory directory, Bridge bridge) {
        this.client = client;
        this.device = device;
        this.directory = directory;
        watch = new DescriptorWatch(client.loop(), device.descriptor(), this::receive);
        connection = new Connection(device, client.loop(), EventLoops.BUFFERS, bridge, watch::listen);
        watch.listen(true);
    }

    /** Returns when the directory is usable. The log hears why calls failed, on the client's loop. */
    public static Mount start(Path directory, Options options, Consumer<String> log) throws IOException {
        Path real = directory.toRealPath();
        String source = MountedDirectory.source(options.client());
        Relay relay = new Relay();
        InodeClient client = InodeClient.connect(options.client(), relay, options.writeBehind() ? relay::lost : null);
        Identity identity = client.identity();
        Device device;
        try {
            if (options.writeBehind() && !Audience.TRUSTED.includes(identity)) {
                throw new IOException("write-behind needs a trusted or an administrator's credential, since the cluster"
                        + " must check any other's permissions before a change returns. Mount without it.");
            }
            device = MountPoint.mount(
                    real,
                    MountedDirectory.SUBTYPE,
                    source,
                    Audience.topOf(identity),
                    options.readOnly() || identity.getReadOnly());
        } catch (IOException e) {
            client.close();
            throw e;
        }
        MountedDirectory mounted = MountedDirectory.at(real).orElseThrow();
        Bridge bridge = new Bridge(client, device, mounted.point(), options.lazy(), log);
        relay.bridge = bridge;
        Mount mount = Futures.await(
                CompletableFuture.supplyAsync(() -> new Mount(client, device, mounted, bridge), client.loop()));
        try {
            Futures.await(mount.connection.begun());
            mounted.point().widenReadAhead();
            return mount;
        } catch (IOException e) {
            mount.close();
            throw e;
        }
    }

    /** Waits until somebody has unmounted the directory, or this is closed. */
    public void awaitUnmount() throws IOException {
        Futures.await(connection.ended());
    }

    /** Unmounts even if programs use the mount, whose calls then fail. Fails if an earlier write is not durable. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (client;
                Closeable _ = () -> Futures.await(client.tree().syncAll());
                Closeable _ = this::disconnect) {
            // Once it has ended, a new mount may have taken its place and its device number.
            if (!connection.ended().isDone() && directory.isMounted()) {
                directory.point().detach();
            }
        }
    }

    /** An invalidation may wait for a call, so calls are still read, and refused, until the last one is over. */
    private void disconnect() throws IOException {
        Futures.await(CompletableFuture.runAsync(connection::refuse, client.loop()));
        device.stopInvalidating();
        Futures.await(CompletableFuture.runAsync(
                () -> {
                    watch.listen(false);
                    connection.close();
                },
                client.loop()));
    }

    private void receive() {
        connection.receive();
    }

    /** The client is made before the bridge. It holds nothing, and so has nothing to tell, until that serves. */
    private static final class Relay implements CacheListener {
        volatile @Nullable Bridge bridge;

        @Override
        public CompletableFuture<?> recalled(long inode) {
            return requireNonNull(bridge).recalled(inode);
        }

        @Override
        public void deleted(long inode) {
            requireNonNull(bridge).deleted(inode);
        }

        void lost(Loss loss) {
            requireNonNull(bridge).lost(loss);
        }
    }
}
