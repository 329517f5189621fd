package io.cairn.node;

import io.cairn.node.job.Janitor;
import io.cairn.node.job.OwnClient;
import io.cairn.node.job.Upkeep;
import io.cairn.node.link.ClusterLink;
import io.cairn.node.link.OwnReport;
import io.cairn.node.link.Peers;
import io.cairn.node.raft.DiskWitnesses;
import io.cairn.node.raft.Premises;
import io.cairn.node.raft.RaftGroups;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.storage.StorageRole;
import io.netty.util.NetUtil;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A running node: one port, behind which are its disks and whichever Raft groups the cluster gives it. */
public final class Node implements Closeable {
    private static final System.Logger LOG = System.getLogger(Node.class.getName());

    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final CompletableFuture<IOException> failure = new CompletableFuture<>();
    // The link reports on the roles and the roles are made with the link, so these two are filled in later.
    private volatile Supplier<List<DiskReport>> disks = List::of;
    private volatile Supplier<List<SeatReport>> seats = List::of;

    private Node() {}

    /** Returns once the disks are open, without waiting for other nodes. The status says when writes are taken. */
    public static Node start(NodeConfig config) throws IOException {
        return start(config, InstantSource.system());
    }

    /** As {@link #start(NodeConfig)}, with the wall clock that file times are read from. Nothing else reads one. */
    public static Node start(NodeConfig config, InstantSource wallClock) throws IOException {
        Node node = new Node();
        try {
            node.assemble(config, wallClock);
            return node;
        } catch (IOException | RuntimeException e) {
            node.close();
            throw e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The survey never fails; it goes on asking.
    private void assemble(NodeConfig config, InstantSource wallClock) throws IOException {
        ClusterKey key = ClusterKey.load(config.keyFile());
        PrivateFiles.createDirectories(config.directory());
        Files.setPosixFilePermissions(config.directory(), PosixFilePermissions.fromString("rwx------"));
        own(DirectoryLock.acquire(config.directory()));
        Server server = own(new Server(config.address(), key));
        Profile profile = Profile.of(config, server.address(), key);
        Peers peers = own(new Peers(config.directory(), profile.founders()));
        DiskWitnesses witnesses = own(new DiskWitnesses(config.name(), config.disks()));
        OwnClient client = new OwnClient(profile.credential());
        Upkeep upkeep = new Upkeep(client, () -> seats.get());
        OwnReport report =
                new OwnReport(profile.self(), peers, () -> disks.get(), () -> seats.get(), upkeep::damagedFiles);
        ClusterLink link = own(new ClusterLink(
                profile.self(), config.joinThrough(), profile.credential(), peers, report, witnesses::record));
        CompletableFuture<Void> informed = link.open(server);
        RocksLibrary.load(config.directory());

        RaftGroups groups = own(new RaftGroups(new Premises(
                config.name(),
                profile.self().getIncarnation(),
                config.directory(),
                profile.foundingMembers(),
                server,
                profile.credential(),
                peers,
                witnesses,
                new RaftRoles(config, profile, server, wallClock, new Janitor(own(client))::wake),
                link::reportNow,
                this::fail)));
        seats = groups::reports;
        informed.thenRun(groups::start);

        StorageRole storage = own(new StorageRole(
                config.name(), profile.self().getIncarnation(), config.disks(), server, profile.credential(), link));
        disks = () -> withUnopened(storage.disks(), config.disks());
        link.join(map -> {
            storage.update(map);
            upkeep.update(map);
        });
        own(upkeep).start(storage);
        LOG.log(Level.INFO, () -> config.name() + " listens on " + NetUtil.toSocketAddressString(server.address()));
    }

    /** Storage leaves out a disk that it could not open, but the status must name it. */
    private static List<DiskReport> withUnopened(List<DiskReport> opened, List<Path> configured) {
        return configured.stream()
                .map(path -> opened.stream()
                        .filter(disk -> disk.getPath().equals(path.toString()))
                        .findAny()
                        .orElseGet(() ->
                                DiskReport.newBuilder().setPath(path.toString()).build()))
                .toList();
    }

    /** Waits until the node finds that it cannot use its Raft files, and returns why. It should then be closed. */
    public IOException awaitFailure() {
        return failure.join();
    }

    private void fail(IOException cause) {
        LOG.log(Level.ERROR, "The node cannot go on", cause);
        failure.complete(cause);
    }

    /** Parts are closed in the opposite order. */
    private <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    /** Everything that was acknowledged is durable already, so a part that fails to close is only logged. */
    @Override
    public synchronized void close() {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.log(Level.WARNING, "A part of the node did not stop cleanly", e);
            }
        }
    }
}
