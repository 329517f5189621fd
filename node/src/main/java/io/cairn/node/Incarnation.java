package io.cairn.node;

import io.cairn.node.job.Janitor;
import io.cairn.node.job.OwnClient;
import io.cairn.node.job.Relief;
import io.cairn.node.job.Upkeep;
import io.cairn.node.link.ClusterLink;
import io.cairn.node.link.OwnReport;
import io.cairn.node.link.Peers;
import io.cairn.node.raft.DiskWitnesses;
import io.cairn.node.raft.Premises;
import io.cairn.node.raft.RaftGroups;
import io.cairn.node.relayout.Relayout;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.storage.StorageRole;
import io.netty.util.NetUtil;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One life of a node: one port, behind which are its disks and whichever Raft groups the cluster gives it. */
final class Incarnation implements Closeable {
    private static final System.Logger LOG = System.getLogger(Incarnation.class.getName());

    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    // The link reports on the roles and the roles are made with the link, so these two are filled in later.
    private volatile Supplier<List<DiskReport>> disks = List::of;
    private volatile Supplier<List<SeatReport>> seats = List::of;

    private Incarnation() {}

    /**
     * Starts all parts, in a directory that the caller has locked.
     *
     * @param onStopped is told of a disk or a Raft member that has stopped, while the rest goes on
     * @param onFailure is told when the node's Raft files cannot be used
     */
    static Incarnation start(
            NodeConfig config,
            ClusterKey key,
            InstantSource wallClock,
            BiConsumer<Path, Throwable> onStopped,
            Consumer<IOException> onFailure)
            throws IOException {
        Incarnation incarnation = new Incarnation();
        try {
            incarnation.assemble(config, key, wallClock, onStopped, onFailure);
            return incarnation;
        } catch (IOException | RuntimeException e) {
            incarnation.close();
            throw e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The survey never fails; it goes on asking.
    private void assemble(
            NodeConfig config,
            ClusterKey key,
            InstantSource wallClock,
            BiConsumer<Path, Throwable> onStopped,
            Consumer<IOException> onFailure)
            throws IOException {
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
        CompletableFuture<Void> informed = link.open(server, new Relief(client));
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
                cause -> onStopped.accept(config.directory(), cause),
                onFailure)));
        seats = groups::reports;
        informed.thenRun(groups::start);

        StorageRole storage = own(new StorageRole(
                config.name(),
                profile.self().getIncarnation(),
                config.disks(),
                server,
                profile.credential(),
                link,
                onStopped::accept));
        disks = storage::disks;
        link.join(map -> {
            storage.update(map);
            upkeep.update(map);
        });
        own(upkeep).start(storage);
        own(Relayout.start(client, groups::reports));
        LOG.log(Level.INFO, () -> config.name() + " listens on " + NetUtil.toSocketAddressString(server.address()));
    }

    /** Parts are closed in the opposite order. */
    private <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    /** Everything that was acknowledged is durable already, so a part that fails to close is only logged. */
    @Override
    public void close() {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.log(Level.WARNING, "A part of the node did not stop cleanly", e);
            }
        }
    }
}
