package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;

import com.google.protobuf.ByteString;
import io.cairn.client.behind.Loss;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.inode.CacheListener;
import io.cairn.client.inode.Found;
import io.cairn.client.inode.InodeTree;
import io.cairn.client.inode.Seen;
import io.cairn.protocol.Defaults;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A cache above a client that keeps names, sizes and pages for just as long as it is allowed to. */
final class Kernel implements CacheListener {
    private static final class Inode {
        final Map<ByteString, Found> names = new HashMap<>();
        final Map<Long, Long> pages = new HashMap<>();
        Seen seen;
        int changing;
        long changes;
        long drops;

        void drop() {
            names.clear();
            pages.clear();
            seen = null;
            drops++;
        }
    }

    final InodeTree tree;
    final SimulatedBackend backend;

    private final World world;
    private final Machine machine;
    private final Map<Long, Inode> inodes = new HashMap<>();
    private long lostAt;

    Kernel(World world, SimulatedBackend backend) {
        this.world = world;
        this.backend = backend;
        machine = backend.machine;
        tree = new InodeTree(backend, false, this, world.writeBehind ? this::lost : null);
    }

    @Override
    public CompletableFuture<?> recalled(long number) {
        if (world.sabotage == Sabotage.IGNORED_RECALLS) {
            return Futures.done();
        }
        long delay = world.time.upTo(world.time.chance(0.05) ? SECOND : MILLI);
        return machine.delay(delay).thenRun(inode(number)::drop);
    }

    /** The inode's number, or 0. */
    CompletableFuture<Long> lookup(long directory, ByteString name) {
        Inode parent = inode(directory);
        Found known = parent.names.get(name);
        if (known != null && holds(known.trustedUntil())) {
            return hit(numberOf(known));
        }
        long changes = parent.changes;
        return tree.lookup(directory, name).thenApply(found -> {
            if (found.cached() && parent.changing == 0 && parent.changes == changes) {
                parent.names.put(name, found);
            }
            return numberOf(found);
        });
    }

    CompletableFuture<Long> size(long number) {
        Inode inode = inode(number);
        if (isFresh(inode)) {
            return hit(inode.seen.attributes().getSize());
        }
        long changes = inode.changes;
        return tree.attributes(number).thenApply(seen -> {
            inode.seen = seen.cached() && inode.changing == 0 && inode.changes == changes ? seen : null;
            return seen.attributes().getSize();
        });
    }

    CompletableFuture<long[]> read(FileHandle handle, Cells cells, long first, int count) {
        Inode inode = inode(handle.inode());
        if (isFresh(inode)) {
            long end = Math.min(first + count, inode.seen.attributes().getSize() / cells.size());
            if (LongStream.range(first, end).allMatch(inode.pages::containsKey)) {
                return hit(LongStream.range(first, end).map(inode.pages::get).toArray());
            }
        }
        boolean mayKeep = isFresh(inode);
        long drops = inode.drops;
        return handle.read(cells.bytes(first), (int) cells.bytes(count)).thenApply(data -> {
            long[] values = cells.decode(data);
            for (int i = 0; mayKeep && inode.drops == drops && i < values.length; i++) {
                inode.pages.put(first + i, values[i]);
            }
            return values;
        });
    }

    /** No recall comes for a client's own change, so the kernel looks after that itself. */
    <T> CompletableFuture<T> change(long number, Supplier<CompletableFuture<T>> change) {
        Inode inode = inode(number);
        inode.changing++;
        inode.drop();
        return change.get().whenComplete((_, _) -> {
            inode.changing--;
            inode.changes++;
        });
    }

    /** Marks a change that has returned as durable: at once, or with write-behind if a later sync shows that it is. */
    void confirm(Act change) {
        if (!world.writeBehind) {
            change.durable = true;
            return;
        }
        Futures.background(machine.delay(world.time.upTo(300 * MILLI))
                .thenCompose(_ -> tree.syncDirectory(Defaults.ROOT_INODE))
                .thenRun(() -> change.durable = !machine.dead && lostAt < change.start));
    }

    static long numberOf(Found found) {
        return found.inode() == null ? 0 : found.inode().attributes().getInode();
    }

    private void lost(Loss loss) {
        world.trace("%s loses %s", machine, loss);
        world.require(world.stormy, "%s lost changes without a fault: %s", machine, loss);
        world.count(Event.QUEUE_LOST);
        lostAt = world.moment();
    }

    private boolean isFresh(Inode inode) {
        return inode.seen != null && holds(inode.seen.trustedUntil());
    }

    private boolean holds(long until) {
        return machine.nanoTime() - until < 0;
    }

    private <T> CompletableFuture<T> hit(T value) {
        world.count(Event.KERNEL_CACHE_HIT);
        return CompletableFuture.completedFuture(value);
    }

    private Inode inode(long number) {
        return inodes.computeIfAbsent(number, _ -> new Inode());
    }
}
