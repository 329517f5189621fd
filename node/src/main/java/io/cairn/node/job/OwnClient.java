package io.cairn.node.job;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.wire.Node;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The client that a node's jobs share. It is made when first needed, since most nodes lead no shard. */
public final class OwnClient implements Supplier<Cluster>, AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Credential credential;
    private final Node self;
    private @Nullable Cluster cluster;
    private boolean closed;

    public OwnClient(Credential credential, Node self) {
        this.self = self;
        this.credential = credential;
    }

    /** After {@link #close}, a client whose calls all fail. */
    @Override
    public synchronized Cluster get() {
        if (cluster == null) {
            cluster = new Cluster(credential, TIMEOUT, false, self);
            if (closed) {
                cluster.close();
            }
        }
        return cluster;
    }

    @Override
    public void close() {
        Cluster open;
        synchronized (this) {
            closed = true;
            open = cluster;
        }
        // Not under the lock: closing runs the jobs' callbacks, which ask for the client.
        if (open != null) {
            open.close();
        }
    }
}
