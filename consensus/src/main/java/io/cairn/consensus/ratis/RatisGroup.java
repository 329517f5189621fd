package io.cairn.consensus.ratis;

import static java.util.stream.Collectors.toUnmodifiableSet;

import io.cairn.consensus.Export;
import io.cairn.consensus.Group;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Transport;
import io.cairn.consensus.disk.GroupDirectory;
import io.cairn.consensus.disk.GroupMemory;
import io.cairn.consensus.disk.RocksExport;
import io.cairn.consensus.leader.StoreReader;
import io.cairn.consensus.rpc.Followers;
import io.cairn.consensus.rpc.Inbox;
import io.cairn.consensus.rpc.Wiring;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.FileUtils;
import org.apache.ratis.util.JavaUtils;
import org.jspecify.annotations.Nullable;

/** One member of one group, with a Ratis server to itself so that groups start, stop and fail apart. */
final class RatisGroup implements Group, Closeable {
    private static final Duration APPLY_PATIENCE = Duration.ofSeconds(10);

    private final Followers followers = new Followers();
    private final EarlierLease earlierLease = new EarlierLease();
    private final GroupMemory memory;
    private final Path exports;
    private final Replica replica;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final Requests requests;
    private final Inbox inbox;
    private final Watchdog watchdog;
    private volatile @Nullable Succession succession;

    RatisGroup(
            int id,
            String self,
            GroupDirectory directory,
            GroupMemory memory,
            Transport transport,
            Consumer<Throwable> onStopped)
            throws IOException {
        RaftGroupId groupId = idOf(id);
        RaftProperties properties = Settings.of(directory.raft(), standsFirst(id, self, directory.founders()));
        this.memory = memory;
        exports = directory.export();
        FileUtils.deleteFully(exports);
        replica = new Replica(directory, memory, followers, earlierLease, onStopped);
        server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(self))
                .setGroup(RaftGroup.valueOf(groupId, Requests.peers(directory.founders())))
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setStateMachine(replica)
                .setParameters(new Wiring(id, transport, replica, followers).configure(properties))
                .setProperties(properties)
                .build();
        division = server.getDivision(groupId);
        requests = new Requests(division);
        inbox = new Inbox(division, replica);
        watchdog = new Watchdog(division, followers, requests);
        try {
            server.start();
        } catch (IOException | RuntimeException e) {
            close();
            Throwable cause = JavaUtils.unwrapCompletionException(e);
            throw new IOException("cannot open " + directory.root() + ": " + cause.getMessage(), cause);
        }
    }

    static RaftGroupId idOf(int group) {
        // Ratis's log names a group by the end of its id.
        return RaftGroupId.valueOf(new UUID(1, group));
    }

    /** Only one founder does, so that the first vote is not split; and another for each group, to spread the load. */
    private static boolean standsFirst(int id, String self, Set<String> founders) {
        List<String> inOrder = founders.stream().sorted().toList();
        return !inOrder.isEmpty()
                && inOrder.get(Math.floorMod(id, inOrder.size())).equals(self);
    }

    RaftServer.Division division() {
        return division;
    }

    Requests requests() {
        return requests;
    }

    /** Callers are answered before the store has their change, so it is first given time to catch up. */
    Export export() throws IOException {
        long logged = division.getRaftLog().getNextIndex() - 1;
        long deadline = System.nanoTime() + APPLY_PATIENCE.toNanos();
        while (division.getInfo().getLastAppliedIndex() < logged) {
            if (System.nanoTime() - deadline >= 0) {
                throw new IOException("the group commits nothing");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        return new RocksExport(replica.store(), exports);
    }

    Inbox inbox() {
        return inbox;
    }

    @Override
    public synchronized void start(Executor executor, LeadershipListener listener) {
        if (succession != null) {
            throw new IllegalStateException("the group has been started already");
        }
        Succession started =
                new Succession(division(), requests(), replica.store(), memory, earlierLease, executor, listener);
        succession = started;
        replica.observe(started);
        watchdog.start(started::post);
    }

    @Override
    public Optional<String> leader() {
        return Optional.ofNullable(division.getInfo().getLeaderId()).map(RaftPeerId::toString);
    }

    @Override
    public Set<String> members() {
        return division.getRaftConf().getCurrentPeers().stream()
                .map(peer -> peer.getId().toString())
                .collect(toUnmodifiableSet());
    }

    @Override
    public Reader staleReader() {
        return new StoreReader(replica.store());
    }

    @Override
    public CompletableFuture<Void> addMember(String member) {
        return changeMembers(members -> members.add(RatisHost.checkedName(member)));
    }

    @Override
    public CompletableFuture<Void> removeMember(String member) {
        return changeMembers(members -> {
            if (isSelf(member)) {
                throw new IllegalArgumentException(member + " leads the group. Transfer its leadership first.");
            }
            members.remove(member);
        });
    }

    private CompletableFuture<Void> changeMembers(Consumer<Set<String>> change) {
        return started().asLeader(() -> {
            Set<String> current = members();
            Set<String> wanted = new HashSet<>(current);
            change.accept(wanted);
            return requests.changeMembers(current, wanted);
        });
    }

    @Override
    public CompletableFuture<Void> transferLeadership(String member) {
        return started().asLeader(() -> {
            if (isSelf(member)) {
                return CompletableFuture.allOf();
            }
            if (!members().contains(member) || !followers.isAnswering(member)) {
                throw new IllegalArgumentException(member + " is not a member that answers. The leader is unchanged.");
            }
            return started().handOver(member);
        });
    }

    private boolean isSelf(String member) {
        return division.getId().toString().equals(member);
    }

    private Succession started() {
        Succession started = succession;
        if (started == null) {
            throw new IllegalStateException("the group has not been started");
        }
        return started;
    }

    @Override
    public void close() {
        try {
            watchdog.close();
            inbox.close();
            server.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            replica.release();
        }
    }
}
