package io.cairn.client.inode;

import io.cairn.client.ClientOptions;
import io.cairn.client.behind.Loss;
import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Identity;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection to a cluster for a program that works by inode number. */
public final class InodeClient implements AutoCloseable {
    private final Cluster cluster;
    private final InodeTree tree;

    private InodeClient(Cluster cluster, InodeTree tree) {
        this.cluster = cluster;
        this.tree = tree;
    }

    /** Returns once a node has accepted the credential. */
    public static InodeClient connect(ClientOptions options, CacheListener listener) throws IOException {
        return connect(options, listener, null);
    }

    /** An {@code onLoss} turns write-behind on, and hears of the changes that it loses. */
    public static InodeClient connect(ClientOptions options, CacheListener listener, @Nullable Consumer<Loss> onLoss)
            throws IOException {
        Cluster cluster = options.connect();
        return new InodeClient(cluster, new InodeTree(cluster.backend(), options.staleOk(), listener, onLoss));
    }

    public Identity identity() {
        return cluster.backend().identity();
    }

    public InodeTree tree() {
        return tree;
    }

    /** The client's thread. Calls that start on it and are answered from the cache cost no switch of threads. */
    public EventLoop loop() {
        return cluster.loop();
    }

    public CompletableFuture<ClusterStatus> briefStatus() {
        return cluster.briefStatus();
    }

    /** Gives buffered writes a moment to be committed. {@link InodeTree#syncAll} waits for as long as that takes. */
    @Override
    public void close() {
        cluster.closeAfter(tree::syncAll);
    }
}
