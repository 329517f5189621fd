package io.cairn.node;

import io.cairn.consensus.disk.GroupMemory;
import io.cairn.node.access.TokenService;
import io.cairn.node.job.OwnClient;
import io.cairn.node.job.Relief;
import io.cairn.node.link.ClusterLink;
import io.cairn.node.link.Farewell;
import io.cairn.node.link.OwnReport;
import io.cairn.node.link.Peers;
import io.cairn.node.raft.DiskWitnesses;
import io.cairn.node.raft.Premises;
import io.cairn.node.raft.RaftGroups;
import io.cairn.node.restore.RestoreService;
import io.cairn.node.shard.LocalShards;
import io.cairn.node.watch.Watch;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.protocol.wire.Service;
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

    /**
     * Whom a life tells of what it cannot deal with.
     *
     * @param onStopped is told of a disk or a Raft member that has stopped, while the rest goes on
     * @param onFailure is told when the node's Raft files cannot be used
     * @param onRestore is told to start the node afresh with restored groups
     */
    record Listeners(
            BiConsumer<Path, Throwable> onStopped, Consumer<IOException> onFailure, Consumer<Roster> onRestore) {}

    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final NodeConfig config;
    private final ClusterKey key;
    private final Profile profile;
    private final Listeners listeners;
    // The link reports on the roles and the roles are made with the link, so these two are filled in later.
    private volatile Supplier<List<DiskReport>> disks = List::of;
    private volatile Supplier<List<SeatReport>> seats = List::of;

    private Runnable farewell = () -> {};

    private Incarnation(NodeConfig config, ClusterKey key, Listeners listeners) {
        this.config = config;
        this.key = key;
        this.profile = Profile.of(config, key);
        this.listeners = listeners;
    }

    /** Starts all parts, in a directory that the caller has locked. */
    static Incarnation start(NodeConfig config, ClusterKey key, InstantSource wallClock, Listeners listeners)
            throws IOException {
        Incarnation incarnation = new Incarnation(config, key, listeners);
        try {
            incarnation.assemble(wallClock);
            return incarnation;
        } catch (IOException | RuntimeException e) {
            incarnation.close();
            throw e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The survey never fails; it goes on asking.
    private void assemble(InstantSource wallClock) throws IOException {
        Server server = listen(wallClock);
        Peers peers = own(new Peers(config.directory(), profile.self(), profile.founders()));
        DiskWitnesses witnesses = own(new DiskWitnesses(config.name(), config.disks()));
        TokenService tokens = own(new TokenService(key.secret(), profile.self(), profile.credential(), server));
        OwnClient client = new OwnClient(profile.credential(), profile.self());
        Watch watch = startWatch(server, peers, client);
        Jobs jobs = new Jobs(config.name(), client, () -> seats.get());
        OwnReport report = new OwnReport(profile.self(), peers, () -> disks.get(), () -> seats.get(), jobs::report);
        ClusterLink link = own(new ClusterLink(
                profile.self(), config.joinThrough(), profile.credential(), peers, report, witnesses::record));
        CompletableFuture<Void> informed = link.open(server, key, new Relief(client));
        own(client);

        LocalShards shards = new LocalShards();
        RaftRoles roles = new RaftRoles(config, profile, peers, shards, server, wallClock, tokens, jobs::wakeJanitor);
        RaftGroups groups = prepareSeats(server, peers, witnesses, roles, link);
        seats = () -> shards.withLoads(groups.reports());
        informed.thenRun(groups::start);
        StorageRole storage = openDisks(server, tokens, link);
        disks = storage::disks;

        link.serve(
                server,
                Service.SERVICE_RESTORE,
                new RestoreService(profile.self(), peers, groups, storage, listeners.onRestore()));
        link.join(map -> {
            tokens.update(map);
            shards.update(map);
            storage.update(map);
            jobs.update(map);
            watch.update(map);
        });
        farewell = new Farewell(config.name(), link, groups::resign)::take;
        own(jobs).start(storage);
        parts.push(watch::flush);
        LOG.log(Level.INFO, () -> config.name() + " listens on " + NetUtil.toSocketAddressString(server.address()));
    }

    private Server listen(InstantSource wallClock) throws IOException {
        Server server = own(new Server(config.address(), key, wallClock));
        InetSocketAddress second = config.replicationAddress();
        if (second != null) {
            server.listen(second);
        }
        return server;
    }

    private Watch startWatch(Server server, Peers peers, OwnClient client) {
        var settings = new Watch.Settings(
                profile.self(),
                config.directory(),
                config.dashboardPort(),
                key,
                profile.credential(),
                peers::roster,
                client);
        return own(new Watch(settings, server));
    }

    private RaftGroups prepareSeats(
            Server server, Peers peers, DiskWitnesses witnesses, RaftRoles roles, ClusterLink link) throws IOException {
        RocksLibrary.load(config.directory());
        return own(new RaftGroups(new Premises(
                config.name(),
                profile.self().getIncarnation(),
                config.directory(),
                profile.foundingMembers(),
                server,
                profile.credential(),
                peers,
                witnesses,
                own(new GroupMemory()),
                roles,
                link::reportNow,
                cause -> listeners.onStopped().accept(config.directory(), cause),
                listeners.onFailure())));
    }

    private StorageRole openDisks(Server server, TokenService tokens, ClusterLink link) throws IOException {
        return own(new StorageRole(
                config.name(),
                profile.self().getIncarnation(),
                config.disks(),
                server,
                profile.credential(),
                tokens.tokens(),
                link,
                listeners.onStopped()::accept));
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
