package io.cairn.node;

import io.cairn.consensus.disk.GroupMemory;
import io.cairn.node.access.TokenService;
import io.cairn.node.erasure.Decoder;
import io.cairn.node.erasure.ShardRepair;
import io.cairn.node.fill.ForeignCopy;
import io.cairn.node.job.Janitor;
import io.cairn.node.job.OwnClient;
import io.cairn.node.job.Relief;
import io.cairn.node.job.Upkeep;
import io.cairn.node.link.ClusterLink;
import io.cairn.node.link.Farewell;
import io.cairn.node.link.OwnReport;
import io.cairn.node.link.Peers;
import io.cairn.node.raft.DiskWitnesses;
import io.cairn.node.raft.Premises;
import io.cairn.node.raft.RaftGroups;
import io.cairn.node.relayout.Relayout;
import io.cairn.node.restore.RestoreService;
import io.cairn.node.shard.LocalShards;
import io.cairn.node.watch.Watch;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.protocol.wire.Service;
import io.cairn.storage.Errands;
import io.cairn.storage.StorageRole;
import io.netty.util.NetUtil;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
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

    private Runnable farewell = () -> {};

    private Incarnation() {}

    /**
     * Starts all parts, in a directory that the caller has locked.
     *
     * @param onStopped is told of a disk or a Raft member that has stopped, while the rest goes on
     * @param onFailure is told when the node's Raft files cannot be used
     * @param onRestore is told to start the node afresh with restored groups
     */
    static Incarnation start(
            NodeConfig config,
            ClusterKey key,
            InstantSource wallClock,
            BiConsumer<Path, Throwable> onStopped,
            Consumer<IOException> onFailure,
            Consumer<Roster> onRestore)
            throws IOException {
        Incarnation incarnation = new Incarnation();
        try {
            incarnation.assemble(config, key, wallClock, onStopped, onFailure, onRestore);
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
            Consumer<IOException> onFailure,
            Consumer<Roster> onRestore)
            throws IOException {
        Server server = own(new Server(config.address(), key, wallClock));
        InetSocketAddress second = config.replicationAddress();
        if (second != null) {
            server.listen(second);
        }
        Profile profile = Profile.of(config, key);
        Peers peers = own(new Peers(config.directory(), profile.self(), profile.founders()));
        DiskWitnesses witnesses = own(new DiskWitnesses(config.name(), config.disks()));
        TokenService tokens = own(new TokenService(key.secret(), profile.self(), profile.credential(), server));
        OwnClient client = new OwnClient(profile.credential(), profile.self());
        Watch watch = own(new Watch(
                new Watch.Settings(
                        profile.self(),
                        config.directory(),
                        config.dashboardPort(),
                        key,
                        profile.credential(),
                        peers::roster,
                        client),
                server));
        Upkeep upkeep = new Upkeep(client, () -> seats.get());
        ShardRepair shards = new ShardRepair(config.name(), client);
        OwnReport report = new OwnReport(
                profile.self(), peers, () -> disks.get(), () -> seats.get(), upkeep::damagedFiles, shards::rebuilt);
        ClusterLink link = own(new ClusterLink(
                profile.self(), config.joinThrough(), profile.credential(), peers, report, witnesses::record));
        CompletableFuture<Void> informed = link.open(server, key, new Relief(client));
        RocksLibrary.load(config.directory());

        LocalShards localShards = new LocalShards();
        GroupMemory memory = own(new GroupMemory());
        RaftGroups groups = own(new RaftGroups(new Premises(
                config.name(),
                profile.self().getIncarnation(),
                config.directory(),
                profile.foundingMembers(),
                server,
                profile.credential(),
                peers,
                witnesses,
                memory,
                new RaftRoles(
                        config,
                        profile,
                        peers,
                        localShards,
                        server,
                        wallClock,
                        tokens,
                        new Janitor(own(client), upkeep::mayDelete)::wake),
                link::reportNow,
                cause -> onStopped.accept(config.directory(), cause),
                onFailure)));
        seats = () -> localShards.withLoads(groups.reports());
        informed.thenRun(groups::start);

        StorageRole storage = own(new StorageRole(
                config.name(),
                profile.self().getIncarnation(),
                config.disks(),
                server,
                profile.credential(),
                tokens.tokens(),
                link,
                onStopped::accept));
        disks = storage::disks;
        link.serve(
                server, Service.SERVICE_RESTORE, new RestoreService(profile.self(), peers, groups, storage, onRestore));
        link.join(map -> {
            tokens.update(map);
            localShards.update(map);
            storage.update(map);
            upkeep.update(map);
            watch.update(map);
            shards.update(map);
        });
        farewell = new Farewell(config.name(), link, groups::resign)::take;
        own(upkeep).start(storage);
        storage.take(new Errands(new Decoder(client), new ForeignCopy(client)));
        own(shards).start(storage);
        own(Relayout.start(client, groups::reports));
        parts.push(watch::flush);
        LOG.log(Level.INFO, () -> config.name() + " listens on " + NetUtil.toSocketAddressString(server.address()));
    }

    /** See {@link Farewell}. */
    void handOver() {
        farewell.run();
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
