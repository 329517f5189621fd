package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.User;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;

/** A process on a client. It makes one step at a time, has one file open, and opens that anew after a failure. */
final class Program {
    static final User USER = User.getDefaultInstance();

    final Kernel kernel;
    final Machine machine;

    private final World world;
    private final Workload workload;
    private final List<Act> unsynced = new ArrayList<>();
    private FileHandle handle;
    private Act latest;
    private int stepsLeft;
    private boolean busy;

    Program(World world, Machine machine, Kernel kernel, Workload workload) {
        this.world = world;
        this.machine = machine;
        this.kernel = kernel;
        this.workload = workload;
    }

    boolean isBusy() {
        return busy;
    }

    void work(int steps) {
        stepsLeft = steps;
        if (!busy && steps > 0) {
            perform(() -> workload.step(this));
        }
    }

    void perform(Supplier<CompletableFuture<?>> step) {
        busy = true;
        machine.after(
                world.time.upTo(2 * MILLI),
                () -> Futures.when(Futures.done().thenCompose(_ -> step.get()), _ -> next(), failure -> {
                    world.require(failure.code() != ErrorCode.INTERNAL, "%s met %s", this, failure);
                    Futures.after(close(), this::next);
                }));
    }

    Act begin(String what) {
        world.count(Event.CALL);
        latest = new Act(machine, what, world.moment());
        world.trace("%s begins %s", machine, what);
        return latest;
    }

    /** Ends an act with its call. A refusal that is one of the expected is an outcome, which gives null. */
    <T> CompletableFuture<T> end(Act act, CompletableFuture<T> call, ErrorCode... expected) {
        return call.handle((result, thrown) -> {
            CairnException failure = thrown == null ? null : CairnException.from(thrown);
            world.trace(
                    "%s gives %s",
                    act, result instanceof long[] cells ? Arrays.toString(cells) : failure == null ? result : failure);
            if (machine.dead) {
                throw new CompletionException(new CairnException(ErrorCode.EBADF, "killed"));
            }
            if (failure != null && !List.of(expected).contains(failure.code())) {
                judge(act, failure);
                throw new CompletionException(failure);
            }
            act.end = world.moment();
            return result;
        });
    }

    CompletableFuture<FileHandle> open(long inode) {
        return handle != null
                ? CompletableFuture.completedFuture(handle)
                : end(begin("open"), kernel.tree.open(inode, true, false).thenApply(this::adopt));
    }

    FileHandle adopt(FileHandle opened) {
        handle = opened;
        return opened;
    }

    /** Notes a change that the open file's next sync makes durable. */
    void owe(Act change) {
        unsynced.add(change);
    }

    CompletableFuture<?> sync() {
        return settle("sync", kernel.tree::sync);
    }

    CompletableFuture<?> close() {
        return handle == null
                ? Futures.done()
                : settle("close", world.writeBehind ? this::closeBehind : FileHandle::close)
                        .whenComplete((_, _) -> handle = null);
    }

    @Override
    public String toString() {
        return String.valueOf(latest);
    }

    private CompletableFuture<?> settle(String what, Function<FileHandle, CompletableFuture<Void>> how) {
        List<Act> changes = List.copyOf(unsynced);
        unsynced.clear();
        return end(begin(what), how.apply(handle)).thenRun(() -> changes.forEach(kernel::confirm));
    }

    /** As a mount does, where nobody waits for the release. */
    private CompletableFuture<Void> closeBehind(FileHandle file) {
        return kernel.tree.flush(file).whenComplete((_, _) -> Futures.background(kernel.tree.close(file)));
    }

    private void next() {
        busy = false;
        work(machine.dead ? 0 : Math.max(0, stepsLeft - 1));
    }

    private void judge(Act act, CairnException failure) {
        boolean fenced = failure.code() == ErrorCode.FORGOTTEN
                || (failure.code() == ErrorCode.EIO
                        && failure.getMessage().matches(".*(out of touch|written behind are lost).*"));
        if (fenced) {
            world.count(Event.FENCED_CLIENT_TOLD);
        } else if (failure.code() == ErrorCode.UNAVAILABLE) {
            world.count(Event.CALL_TIMED_OUT);
        } else if (failure.code() == ErrorCode.ENOSPC) {
            world.count(Event.DISK_WAS_FULL);
        } else {
            // A fenced writer may find that its object has gone to a snapshot, and been purged.
            boolean mayBeGone =
                    (workload.deletesOpenFiles() && world.hadOutage) || world.counts.containsKey(Event.OBJECT_COPIED);
            boolean purged = failure.code() == ErrorCode.ESTALE && mayBeGone;
            world.require(purged, "%s failed with %s: %s", act, failure.code(), failure.getMessage());
        }
        world.require(world.stormy, "%s failed without a fault: %s", act, failure.getMessage());
    }
}
