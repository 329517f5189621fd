package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.protocol.wire.Lock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A file of a few objects that programs write, read, resize and lock. Each write fills its cells with a new number. */
final class SharedFile implements Workload {
    private static final Cells CELLS = new Cells(World.OBJECT_SIZE / 4);
    private static final int MAX_CELLS = 16;

    private record Write(Act act, int first, int end) {
        boolean covers(int cell) {
            return first <= cell && cell < end;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Read(Act act, int first, long[] values) {}

    /** The lock was certainly held between two moments, since a write that began at the second was synced. */
    private record Hold(Act lock, long until, boolean exclusive) {}

    private final World world;
    private final long inode;
    private final List<Register> values = new ArrayList<>();

    /** For each cell, 1 while it is within the file's size. */
    private final List<Register> presence = new ArrayList<>();

    private final Map<Long, Write> writes = new HashMap<>();
    private final List<Read> reads = new ArrayList<>();
    private final List<Hold> holds = new ArrayList<>();
    private int lastEnd;

    SharedFile(World world, long inode) {
        this.world = world;
        this.inode = inode;
        for (int cell = 0; cell < MAX_CELLS; cell++) {
            values.add(new Register("cell " + cell));
            presence.add(new Register("whether the size includes cell " + cell));
        }
    }

    @Override
    public CompletableFuture<?> step(Program program) {
        int first = world.below(MAX_CELLS);
        int count = 1 + world.below(Math.min(MAX_CELLS - first, world.time.chance(0.5) ? 2 : 7));
        return program.open(inode)
                .thenCompose(file -> Futures.dropResult(
                        switch (world.below(17)) {
                            case 16 ->
                                Snapshot.take(world, program, inode, CELLS, MAX_CELLS)
                                        .thenAccept(taken -> saw(taken.act(), 0, MAX_CELLS, taken.cells()));
                            case 0, 1 -> write(program, file, first, count);
                            case 2, 3, 4 ->
                                write(program, file, lastEnd % MAX_CELLS, 1).thenCompose(_ -> program.sync());
                            case 5 -> program.sync();
                            case 6 -> program.close();
                            case 7 -> truncate(program, file, first);
                            case 8 ->
                                world.time.chance(0.5) ? extend(program, file, first) : underLock(program, file, first);
                            case 9, 10 -> stat(program);
                            case 11, 12 -> stat(program).thenCompose(_ -> read(program, file, 0, MAX_CELLS));
                            default -> read(program, file, first, count);
                        }));
    }

    @Override
    public CompletableFuture<?> audit(Program program) {
        return program.open(inode).thenCompose(file -> read(program, file, 0, MAX_CELLS));
    }

    @Override
    public void check() {
        values.forEach(cell -> cell.check(world));
        values.forEach(cell -> cell.checkDistinctValues(world));
        presence.forEach(cell -> cell.check(world));
        reads.forEach(this::checkUnmixed);
        for (Hold one : holds) {
            for (Hold other : holds) {
                boolean overlap = one.lock().end < other.lock().end && other.lock().end < one.until();
                world.require(!overlap || !(one.exclusive() || other.exclusive()), "%s and %s both held", one, other);
            }
        }
    }

    private CompletableFuture<?> write(Program program, FileHandle file, int first, int count) {
        Act act = program.begin("write of " + first + "+" + count);
        writes.put(act.start, new Write(act, first, first + count));
        lastEnd = first + count;
        values.subList(first, lastEnd).forEach(cell -> cell.wrote(act, act.start));
        presence.subList(0, lastEnd).forEach(cell -> cell.wrote(act, 1));
        return change(program, act, () -> file.write(CELLS.bytes(first), CELLS.encode(count, _ -> act.start)))
                .thenRun(() -> program.owe(act));
    }

    private CompletableFuture<?> truncate(Program program, FileHandle file, int size) {
        Act act = program.begin("truncate to " + size);
        lastEnd = size;
        values.subList(size, MAX_CELLS).forEach(cell -> cell.wrote(act, 0));
        for (int cell = 0; cell < MAX_CELLS; cell++) {
            presence.get(cell).wrote(act, cell < size ? 1 : 0);
        }
        return change(program, act, () -> file.truncate(CELLS.bytes(size))).thenRun(() -> act.durable = true);
    }

    private CompletableFuture<?> extend(Program program, FileHandle file, int size) {
        Act act = program.begin("extend to " + size);
        presence.subList(0, size).forEach(cell -> cell.wrote(act, 1));
        return change(program, act, () -> file.extend(CELLS.bytes(size))).thenRun(() -> program.owe(act));
    }

    private CompletableFuture<?> change(Program program, Act act, Supplier<CompletableFuture<Void>> call) {
        return program.end(act, program.kernel.change(inode, call));
    }

    private CompletableFuture<?> stat(Program program) {
        Act act = program.begin("stat");
        return program.end(act, program.kernel.size(inode)).thenAccept(size -> {
            for (int cell = 0; cell < MAX_CELLS; cell++) {
                presence.get(cell).read(act, CELLS.bytes(cell) < size ? 1 : 0);
            }
        });
    }

    private CompletableFuture<?> read(Program program, FileHandle file, int first, int count) {
        Act act = program.begin("read of " + first + "+" + count);
        return program.end(act, program.kernel.read(file, CELLS, first, count))
                .thenAccept(found -> saw(act, first, count, found));
    }

    private void saw(Act act, int first, int count, long[] found) {
        reads.add(new Read(act, first, found));
        for (int i = 0; i < count; i++) {
            values.get(first + i).read(act, i < found.length ? found[i] : 0);
            presence.get(first + i).read(act, i < found.length ? 1 : 0);
        }
    }

    private CompletableFuture<?> underLock(Program program, FileHandle file, int cell) {
        boolean exclusive = world.time.chance(0.7);
        Act act = program.begin(exclusive ? "exclusive lock" : "shared lock");
        Lock lock = Lock.newBuilder()
                .setOwner(act.start)
                .setLast(Long.MAX_VALUE)
                .setMode(exclusive ? Lock.Mode.EXCLUSIVE : Lock.Mode.SHARED)
                .build();
        CompletableFuture<?> held = program.end(act, file.setLock(lock, () -> true))
                .thenCompose(_ -> program.machine.delay(world.time.upTo(world.time.chance(0.3) ? SECOND : 5 * MILLI)))
                .thenCompose(_ -> {
                    Hold hold = new Hold(act, world.moment(), exclusive);
                    return write(program, file, cell, 1)
                            .thenCompose(_ -> program.sync())
                            .thenRun(() -> {
                                world.count(Event.LOCK_HELD);
                                holds.add(hold);
                            });
                });
        return Futures.ended(held).thenCompose(_ -> unlock(program, file, lock)).thenCompose(_ -> held);
    }

    private CompletableFuture<Void> unlock(Program program, FileHandle file, Lock lock) {
        Lock none = lock.toBuilder().setMode(Lock.Mode.UNLOCKED).build();
        return program.end(program.begin("unlock"), file.setLock(none, () -> false))
                .exceptionallyCompose(_ -> program.machine.dead
                        ? Futures.done()
                        : program.machine.delay(SECOND).thenCompose(_ -> unlock(program, file, lock)));
    }

    /** Where a read shows a write, those other cells of the write that it shows have it too, or something later. */
    private void checkUnmixed(Read read) {
        for (int i = 0; i < read.values().length; i++) {
            Write shown = writes.get(read.values()[i]);
            for (int j = 0; shown != null && shown.act().durable && j < read.values().length; j++) {
                long value = read.values()[j];
                Write other = writes.get(value);
                if (shown.covers(read.first() + j) && !shown.equals(other)) {
                    boolean wouldCover = other != null && other.act().durable && other.covers(read.first() + i);
                    world.require(
                            !wouldCover && values.get(read.first() + j).mayFollow(value, shown.act(), read.act()),
                            "%s shows a part of %s: %s",
                            read.act(),
                            shown.act(),
                            Arrays.toString(read.values()));
                }
            }
        }
    }
}
