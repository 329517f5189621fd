package io.cairn.simulator.sharing;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.protocol.layout.Layouts;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;

/** A file that programs append records to, and read meanwhile. A cell tells its record and its place in that. */
final class SharedLog implements Workload {
    private static final Cells CELLS = new Cells(World.OBJECT_SIZE / 16);
    private static final int MAX_SHARED_CELLS = Layouts.maxRecordBytes(World.OBJECT_SIZE) / CELLS.size();
    private static final int PLACES = 100;

    private static final class Append {
        final Act act;
        final int cells;
        long at = -1;

        Append(Act act, int cells) {
            this.act = act;
            this.cells = cells;
        }
    }

    /** Cells from some position on, and whether the file ended after them. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Sighting(Act act, int first, long[] values, boolean ended) {
        int end() {
            return first + values.length;
        }
    }

    private final World world;
    private final long inode;
    private final SequencedMap<Long, Append> appends = new LinkedHashMap<>();
    private final List<List<Append>> bursts = new ArrayList<>();
    private final List<Sighting> sightings = new ArrayList<>();
    private long[] log;

    SharedLog(World world, long inode) {
        this.world = world;
        this.inode = inode;
    }

    @Override
    public CompletableFuture<?> step(Program program) {
        return program.open(inode)
                .thenCompose(file -> Futures.dropResult(
                        switch (world.below(17)) {
                            case 16 ->
                                Snapshot.take(world, program, inode, CELLS, Integer.MAX_VALUE / CELLS.size())
                                        .thenAccept(taken ->
                                                sightings.add(new Sighting(taken.act(), 0, taken.cells(), true)));
                            case 0 -> program.sync();
                            case 1 -> program.close();
                            case 2 -> stat(program);
                            case 3 ->
                                stat(program)
                                        .thenCompose(
                                                size -> read(program, file, Math.max(0, size - world.below(8)), 8));
                            case 4, 5 -> append(program, file, false);
                            case 6, 7 -> appendInOrder(program, file);
                            default -> append(program, file, true);
                        }));
    }

    @Override
    public CompletableFuture<?> audit(Program program) {
        return program.open(inode)
                .thenCompose(file -> read(program, file, 0, Integer.MAX_VALUE / CELLS.size()))
                .thenAccept(all -> log = all);
    }

    @Override
    public void check() {
        Map<Append, Integer> places = parse();
        for (Append append : appends.values()) {
            Integer place = places.get(append);
            world.require(place != null || !append.act.durable, "%s is lost", append.act);
            world.require(
                    place == null || append.at < 0 || CELLS.bytes(place) == append.at,
                    "%s is at cell %d, not at byte %d",
                    append.act,
                    place,
                    append.at);
        }
        bursts.forEach(burst -> checkOrder(burst, places));
        List<Sighting> sound = sightings.stream()
                .filter(seen -> appends.values().stream().noneMatch(append -> append.act.mayMislead(seen.act())))
                .toList();
        sound.forEach(seen -> check(seen, sound, places));
    }

    private void checkOrder(List<Append> burst, Map<Append, Integer> places) {
        for (int i = 1; i < burst.size(); i++) {
            Integer earlier = places.get(burst.get(i - 1));
            Integer later = places.get(burst.get(i));
            world.require(
                    later == null || (earlier != null && earlier < later),
                    "%s went ahead of the record before it",
                    burst.get(i).act);
        }
    }

    private Map<Append, Integer> parse() {
        Map<Append, Integer> places = new LinkedHashMap<>();
        for (int cell = 0; cell < log.length; ) {
            Append append = appends.get(log[cell] / PLACES);
            if (append == null) {
                world.require(false, "cell %d of the log is no record's: %d", cell, log[cell]);
                break;
            }
            world.require(places.put(append, cell) == null, "%s is in the log twice", append.act);
            for (int i = 0; i < append.cells; i++, cell++) {
                world.require(
                        cell < log.length && log[cell] == append.act.start * PLACES + i, "%s is torn", append.act);
            }
        }
        return places;
    }

    private void check(Sighting seen, List<Sighting> others, Map<Append, Integer> places) {
        world.require(
                seen.end() <= log.length
                        && Arrays.equals(seen.values(), 0, seen.values().length, log, seen.first(), seen.end()),
                "%s saw what did not stay",
                seen.act());
        if (seen.ended()) {
            world.require(
                    seen.end() == log.length || places.containsValue(seen.end()),
                    "%s saw a part of a record",
                    seen.act());
            places.forEach((append, place) -> world.require(
                    place < seen.end() || !append.act.durable || !append.act.precedes(seen.act()),
                    "%s missed %s",
                    seen.act(),
                    append.act));
            others.forEach(other -> world.require(
                    other.end() <= seen.end() || !other.act().precedes(seen.act()),
                    "%s saw less than %s",
                    seen.act(),
                    other.act()));
        }
    }

    private CompletableFuture<?> appendInOrder(Program program, FileHandle file) {
        List<Append> burst = new ArrayList<>();
        List<CompletableFuture<?>> answers = new ArrayList<>();
        for (int left = 2 + world.below(7); left > 0; left--) {
            answers.add(append(program, file, true));
            burst.add(appends.lastEntry().getValue());
        }
        bursts.add(burst);
        return Futures.all(answers);
    }

    private CompletableFuture<?> append(Program program, FileHandle file, boolean durable) {
        int cells = 1 + world.below(!durable && world.time.chance(0.2) ? 20 : MAX_SHARED_CELLS);
        Act act = program.begin((durable ? "record of " : "append of ") + cells);
        Append append = new Append(act, cells);
        appends.put(act.start, append);
        ByteBuf data = CELLS.encode(cells, i -> act.start * PLACES + i);
        return program.end(
                        act, program.kernel.change(inode, () -> durable ? file.appendRecord(data) : file.append(data)))
                .thenAccept(offset -> {
                    append.at = offset;
                    act.durable = durable;
                    program.owe(act);
                });
    }

    private CompletableFuture<Integer> stat(Program program) {
        Act act = program.begin("stat");
        return program.end(act, program.kernel.size(inode)).thenApply(size -> {
            sightings.add(new Sighting(act, (int) (size / CELLS.size()), new long[0], true));
            return sightings.getLast().first();
        });
    }

    private CompletableFuture<long[]> read(Program program, FileHandle file, int first, int count) {
        Act act = program.begin("read of " + first + "+" + count);
        return program.end(act, program.kernel.read(file, CELLS, first, count)).thenApply(values -> {
            sightings.add(new Sighting(act, first, values, values.length < count));
            return values;
        });
    }
}
