package io.cairn.consensus.ratis;

import io.cairn.consensus.Export;
import io.cairn.consensus.Group;
import io.cairn.consensus.GroupHost;
import io.cairn.consensus.Transport;
import io.cairn.consensus.disk.GroupDirectory;
import io.cairn.consensus.disk.GroupMemory;
import io.cairn.consensus.rpc.Envelope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.apache.ratis.server.storage.RaftStorageDirectory;

/** Hosts groups on Ratis and RocksDB. Different groups may be opened at the same time. */
public final class RatisHost implements GroupHost {
    private final Map<Integer, RatisGroup> groups = new ConcurrentHashMap<>();
    private final Set<Integer> claimed = ConcurrentHashMap.newKeySet();
    private final ReadWriteLock closing = new ReentrantReadWriteLock();
    private final Path directory;
    private final String self;
    private final Transport transport;
    private final Consumer<Throwable> onStopped;
    private final GroupMemory memory;
    private boolean closed;

    /**
     * Opens nothing yet.
     *
     * @param directory holds a directory for each group, and is created when needed
     * @param self this node's name, by which the transport of every other member reaches it
     * @param onStopped is told, on any thread, why a group can no longer write its files. It stays stopped.
     */
    public RatisHost(
            Path directory, String self, Transport transport, Consumer<Throwable> onStopped, GroupMemory memory) {
        this.directory = directory.toAbsolutePath();
        this.self = checkedName(self);
        this.transport = transport;
        this.onStopped = onStopped;
        this.memory = memory;
    }

    /**
     * Where a host in this directory keeps a group's vote and log. It exists once the group has been opened, and a file
     * that the caller adds to it is left alone.
     */
    public static Path logDirectory(Path directory, int group) {
        Path raft = new GroupDirectory(rootOf(directory, group), Set.of()).raft();
        return raft.resolve(RatisGroup.idOf(group).getUuid().toString()).resolve(RaftStorageDirectory.CURRENT_DIR_NAME);
    }

    private static Path rootOf(Path directory, int group) {
        return directory.resolve("group-" + group);
    }

    static String checkedName(String member) {
        if (member.isEmpty() || member.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("a member's name must not be empty or hold control characters");
        }
        return member;
    }

    @Override
    public Group found(int group, Set<String> members) throws IOException {
        members.forEach(RatisHost::checkedName);
        if (!members.contains(self)) {
            throw new IllegalArgumentException(self + " is not among the founders " + members + ". Let it join.");
        }
        return open(group, members);
    }

    @Override
    public Group join(int group) throws IOException {
        return open(group, Set.of());
    }

    private Group open(int id, Set<String> founders) throws IOException {
        closing.readLock().lock();
        try {
            if (closed || !claimed.add(id)) {
                throw new IllegalStateException(closed ? "the host is closed" : "group " + id + " is open already");
            }
            return openClaimed(id, founders);
        } finally {
            closing.readLock().unlock();
        }
    }

    private Group openClaimed(int id, Set<String> founders) throws IOException {
        try {
            GroupDirectory files = GroupDirectory.open(rootOf(directory, id), self, founders);
            RatisGroup group = new RatisGroup(id, self, files, memory, transport, onStopped);
            groups.put(id, group);
            memory.opened();
            return group;
        } catch (IOException | RuntimeException e) {
            claimed.remove(id);
            throw e;
        }
    }

    @Override
    public Export export(int id) throws IOException {
        RatisGroup group = groups.get(id);
        if (group == null) {
            throw new IOException(self + " has not opened group " + id);
        }
        return group.export();
    }

    @Override
    public CompletableFuture<byte[]> receive(byte[] message) {
        try {
            Envelope envelope = Envelope.of(message);
            RatisGroup group = groups.get(envelope.group());
            if (group == null) {
                throw new IOException(self + " has not opened group " + envelope.group());
            }
            return group.inbox().receive(envelope);
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Stops every group. Nothing needs saving: the next start is the same as after a crash. */
    @Override
    public void close() {
        closing.writeLock().lock();
        try {
            closed = true;
            List<RatisGroup> open = List.copyOf(groups.values());
            groups.clear();
            // Side by side, since Ratis takes up to a second to stop each.
            try (ExecutorService closers = Executors.newCachedThreadPool()) {
                open.forEach(group -> closers.execute(group::close));
            }
            open.forEach(_ -> memory.closed());
        } finally {
            closing.writeLock().unlock();
        }
    }
}
