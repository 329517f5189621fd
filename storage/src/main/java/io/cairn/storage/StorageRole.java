package io.cairn.storage;

import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.storage.chain.Self;
import io.cairn.storage.chain.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's disks, each serving its replicas on a thread of its own. Any thread may call it. */
public final class StorageRole implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StorageRole.class);

    private final List<DiskRunner> disks = new ArrayList<>();
    private final NodeRunner heartbeats;

    /**
     * Opens the disks, formatting empty directories, and starts serving and reporting. Nothing is read or written for
     * anybody until a map shows this incarnation of the node. A disk that cannot be opened is logged and left out.
     *
     * @param incarnation one that no earlier process of this node had, even if its directories were rolled back
     * @throws IOException if none of the disks can be opened
     */
    public StorageRole(
            String node,
            long incarnation,
            List<Path> directories,
            Server server,
            Credential credential,
            ManagerLink manager)
            throws IOException {
        Self self = new Self(node, incarnation, System::nanoTime, Sizes.DEFAULT);
        for (int i = 0; i < directories.size(); i++) {
            Path directory = directories.get(i);
            try {
                disks.add(new DiskRunner(self, directory, server, credential, manager));
            } catch (IOException e) {
                if (disks.isEmpty() && i == directories.size() - 1) {
                    throw e;
                }
                LOG.error("Going on without the disk at {}: {}", directory, e.getMessage());
            }
        }
        heartbeats = new NodeRunner(self, disks, server, credential, manager);
    }

    /** Takes a committed map. One that is no newer than the last is ignored. */
    public void update(ClusterMap map) {
        heartbeats.update(map);
    }

    /** The state of each disk, and how its repair is going, as of a moment ago. This never waits for a disk. */
    public List<DiskReport> disks() {
        return disks.stream().map(DiskRunner::report).toList();
    }

    /** Has each disk verify and mend what it holds: first after a delay, and then with a rest between passes. */
    public void startScrub(Duration delay, Duration rest) {
        disks.forEach(disk -> disk.startScrub(delay, rest));
    }

    /** A page of what one of this node's disks has of a group. It never completes if the disk hangs or is closed. */
    public CompletableFuture<List<ObjectId>> list(long disk, GroupId group, @Nullable ObjectId after, int limit) {
        return disks.stream()
                .filter(runner -> runner.vitals().report().getId() == disk)
                .findAny()
                .orElseThrow()
                .list(group, after, limit);
    }

    /** Stops serving and closes the disks. */
    @Override
    public void close() {
        heartbeats.close();
        disks.forEach(DiskRunner::close);
    }
}
