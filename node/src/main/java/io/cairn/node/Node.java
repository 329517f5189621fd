package io.cairn.node;

import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.transport.Server;
import java.io.Closeable;
import java.io.IOException;
import java.time.InstantSource;

/** A running node. */
public final class Node implements Closeable {
    private final DirectoryLock lock;
    private final Server server;

    private Node(DirectoryLock lock, Server server) {
        this.lock = lock;
        this.server = server;
    }

    /** Returns once the node listens, without waiting for any other. The cluster's status says when it takes writes. */
    public static Node start(NodeConfig config) throws IOException {
        return start(config, InstantSource.system());
    }

    /** As {@link #start(NodeConfig)}, with the wall clock that file times are read from. */
    public static Node start(NodeConfig config, InstantSource wallClock) throws IOException {
        ClusterKey key = ClusterKey.load(config.keyFile());
        PrivateFiles.createDirectories(config.directory());
        DirectoryLock lock = DirectoryLock.acquire(config.directory());
        try {
            return new Node(lock, new Server(config.address(), key));
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        lock.close();
    }
}
