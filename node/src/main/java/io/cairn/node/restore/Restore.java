package io.cairn.node.restore;

import io.cairn.client.ClientOptions;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.manager.member.Seats;
import io.cairn.manager.restore.ManagerRestoration;
import io.cairn.metadata.backup.NamespaceRestoration;
import io.cairn.node.backup.BackupFile;
import io.cairn.node.raft.RestoredSeats;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Formats;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.wire.BackupSummary;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DeletionResumed;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.ResumeDeletion;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.RowPage;
import io.cairn.protocol.wire.StoredRow;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Replaces a cluster's Raft groups with those of a backup. It runs beside one node, the host, whose key it uses and in
 * whose directory it makes the new groups. All nodes must be running. Running it again mends any failure half-way.
 */
public final class Restore {
    private static final Duration PAUSE = Duration.ofMillis(100);

    /** The node that the restore runs beside. */
    public record Host(String name, Path directory, InetSocketAddress address, ClusterKey key) {}

    /**
     * What the administrator has asked for.
     *
     * @param nodes addresses to ask besides those that the backup and the nodes know
     * @param force whether to replace groups that work
     * @param allowMissing whether to go on without nodes and disks that do not answer within the time-out
     */
    public record Options(List<InetSocketAddress> nodes, boolean force, boolean allowMissing, Duration timeout) {}

    private final Path file;
    private final BackupSummary summary;
    private final ClusterMap backup;
    private final Host host;
    private final Credential credential;

    /** Verifies the whole file, and changes nothing. */
    public Restore(Path file, Host host) throws IOException {
        this.file = file;
        this.summary = BackupFile.read(file, page -> requireKnownTables(file, page));
        this.backup = ClusterMap.EMPTY.with(summary.getMap());
        this.host = host;
        if (!summary.getCluster().equals(host.key().cluster())) {
            throw new CairnException(ErrorCode.EINVAL, file + " is a backup of another cluster. Nothing was changed.");
        }
        Identity identity = Identity.newBuilder()
                .setName("cairn restore")
                .setAdministrator(true)
                .setNode(true)
                .build();
        this.credential = host.key().issue(identity, List.of(host.address()));
    }

    /** The file's own version says nothing of its rows, which an older command may have copied from a newer cluster. */
    private static void requireKnownTables(Path file, RowPage page) throws CairnException {
        for (StoredRow row : page.getRowsList()) {
            if (row.getKey().byteAt(0) == Formats.VERSION_TABLE) {
                Formats.require(
                        "the metadata in " + file,
                        row.getValue().asReadOnlyByteBuffer().getLong(),
                        Formats.TABLES);
            }
        }
    }

    public Instant takenAt() {
        return Instant.ofEpochSecond(summary.getTakenAt());
    }

    /** It needs no record in the manager, so it works whoever has been revoked. */
    public Credential credential() {
        return credential;
    }

    /** Returns when the restored groups lead and the cluster takes writes, or at the time-out if they only lead. */
    public ClusterStatus run(Options options) throws IOException {
        try (Cluster cluster = new Cluster(credential, options.timeout(), false);
                Dialer dialer = new Dialer(cluster.loop(), credential)) {
            Fleet fleet = new Fleet(
                    dialer,
                    backup,
                    Stream.concat(Stream.of(host.address()), options.nodes().stream())
                            .toList());
            gather(fleet, options);
            try {
                fleet.halt();
                Roster roster = build(fleet);
                fleet.adopt(roster, host.name());
                return awaitService(cluster, roster.getEpoch(), options.timeout());
            } catch (IOException e) {
                throw new IOException(
                        "the restore is unfinished: %s. No data was deleted. Run it again.".formatted(e.getMessage()),
                        e);
            }
        }
    }

    /** Lets the cluster delete objects again, and returns whether it had not. Only an administrator may. */
    public static boolean resumeDeletion(ClientOptions options) throws IOException {
        NodeRequest request = NodeRequest.newBuilder()
                .setResumeDeletion(ResumeDeletion.getDefaultInstance())
                .build();
        try (Cluster cluster = options.connect()) {
            return Futures.await(cluster.askAnyNode(request, DeletionResumed.parser()))
                    .getWasSuspended();
        }
    }

    private void gather(Fleet fleet, Options options) throws CairnException {
        long deadline = System.nanoTime() + options.timeout().toNanos();
        fleet.find();
        while (!(fleet.has(host.name()) && fleet.missing().isEmpty()) && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(PAUSE.toNanos());
            fleet.find();
        }
        if (!fleet.has(host.name())) {
            throw refusal(host.name() + ", this machine's node, does not answer. Start it");
        }
        if (!fleet.missing().isEmpty() && !options.allowMissing()) {
            throw refusal(("these do not answer, and may have the only current copy of some data: %s. Start them, give"
                            + " new addresses with --node, or go on without them with --allow-missing")
                    .formatted(String.join(", ", fleet.missing())));
        }
        if (!options.force()
                && fleet.hasLeader(Seats.MANAGER)
                && backup.shards().keySet().stream().allMatch(fleet::hasLeader)) {
            throw refusal("the cluster's metadata is working. To give up all changes since the backup, add --force");
        }
    }

    private Roster build(Fleet fleet) throws IOException {
        ManagerRestoration manager = new ManagerRestoration(backup, fleet.inventories(), host.name());
        ClusterMap map = manager.map();
        RestoredSeats seats = new RestoredSeats(host.directory());
        Roster roster;
        try (StagedGroups groups = new StagedGroups()) {
            groups.load(file, map.shards().size(), seats, host.name());
            NamespaceRestoration.run(groups, map.epoch(), objects -> fleet.findCut(map, objects));
            boolean more = true;
            while (more) {
                more = groups.commit(Seats.MANAGER, manager::writeGroups);
            }
            roster = groups.commit(Seats.MANAGER, manager::finish);
        }
        for (int id : map.shards().keySet()) {
            seats.seal(id, map.epoch());
        }
        seats.seal(Seats.MANAGER, map.epoch());
        return roster;
    }

    private static ClusterStatus awaitService(Cluster cluster, long epoch, Duration timeout) throws IOException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (true) {
            ClusterStatus status = Futures.await(cluster.status());
            boolean late = System.nanoTime() - deadline >= 0;
            boolean leads = status.getEpoch() >= epoch
                    && !status.getManager().isEmpty()
                    && status.getShardsList().stream()
                            .noneMatch(shard -> shard.getLeader().isEmpty());
            if (leads && (late || status.getWritable())) {
                return status;
            }
            if (late) {
                throw new IOException("the restored groups have not started (see the node's log)");
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private static CairnException refusal(String why) {
        return new CairnException(ErrorCode.EBUSY, "cannot restore: " + why + ". Nothing was changed.");
    }
}
