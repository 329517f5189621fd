package io.cairn.storage;

import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.DiskReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A node's disks, each serving its replicas on a thread of its own. Any thread may call it. */
public final class StorageRole implements AutoCloseable {
    /**
     * Opens the disks, formatting empty directories, and starts serving and reporting. Nothing is read or written for
     * anybody until a map shows this incarnation of the node.
     *
     * @param incarnation one that no earlier process of this node had, even if its directories were rolled back
     */
    public StorageRole(
            String node,
            long incarnation,
            List<Path> directories,
            Server server,
            Credential credential,
            ManagerLink manager)
            throws IOException {}

    /** Takes a committed map. One that is no newer than the last is ignored. */
    public void update(ClusterMap map) {}

    /** The state of each disk, and how its repair is going, as of a moment ago. This never waits for a disk. */
    public List<DiskReport> disks() {
        return List.of();
    }

    /** Stops serving and closes the disks. */
    @Override
    public void close() {}
}
