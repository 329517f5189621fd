package io.cairn.metadata.move;

import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Reader;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.ShardLoad;
import io.cairn.protocol.wire.Shed;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/** One leader's part in balancing the shards: it reports its load, takes orders, and keeps the moves going. */
public final class Mover {
    private static final int TICKS_BETWEEN_COUNTS = 5;

    /**
     * What a mover needs of its member.
     *
     * @param shardCount by the node's map
     * @param timer runs a task after so many nanoseconds, unless the term has ended
     */
    public record Host(int shard, IntSupplier shardCount, LongSupplier nanoClock, BiConsumer<Long, Runnable> timer) {}

    private final Host host;
    private final Leadership leadership;
    private final Work.Runner runner;
    private final Popularity popularity;
    private final Porter porter;
    private final Sweep sweep;
    private final Meter operations;
    private int ticksToCount;
    private long inodes;
    private double pinnedShare;
    private boolean isSurveying;

    public Mover(Host host, Leadership leadership, Popularity popularity, Work.Runner runner) {
        long now = host.nanoClock().getAsLong();
        this.host = host;
        this.leadership = leadership;
        this.runner = runner;
        this.popularity = popularity;
        this.porter = new Porter(leadership, runner, host.nanoClock(), host.timer());
        this.sweep = new Sweep(leadership, runner, popularity, host.nanoClock());
        this.operations = new Meter(0, now);
    }

    /** The queue may have a task that is new to this leader. */
    public void wake() {
        porter.wake();
        ticksToCount = 0;
    }

    /** Called each second. */
    public ShardLoad tick() {
        popularity.tick();
        sweep.tick();
        Reader reader = leadership.begin();
        if (ticksToCount-- == 0) {
            inodes = Census.estimate(reader);
            ticksToCount = porter.isBusy() ? 0 : TICKS_BETWEEN_COUNTS;
        }
        boolean hasPins = sweep.pins().contains(host.shard());
        if (hasPins) {
            survey(site -> pinnedShare = Survey.of(site, popularity.samples()).pinnedShare());
        }
        long now = host.nanoClock().getAsLong();
        return ShardLoad.newBuilder()
                .setOperations(operations.read(popularity.operations(), now))
                .setInodes(inodes)
                .setPinned(hasPins ? pinnedShare : 0)
                .setMoving(porter.isBusy())
                .setVacant(isVacant(reader))
                .setHasPins(hasPins)
                .setLastOrder(lastOrder(reader))
                .build();
    }

    /** One that cannot be taken now is dropped, since it will be given again. */
    public void order(Shed order) {
        int to = order.getTo();
        if (to < 1 || to > host.shardCount().getAsInt() || to == host.shard()) {
            return;
        }
        if (order.getMeasure() == Shed.Measure.EVERYTHING) {
            if (host.shard() != Defaults.ROOT_SHARD) {
                sweep.empty(order);
            }
        } else if (!porter.isBusy() && order.getNumber() > lastOrder(leadership.begin())) {
            runner.run(site -> shed(site, order), _ -> {});
        }
    }

    private void shed(Site site, Shed order) throws Refusal {
        if (order.getNumber() > lastOrder(site.local())) {
            boolean bySize = order.getMeasure() == Shed.Measure.SIZE;
            new Orders(site).shed(order, bySize ? Census.samples(site.local()) : popularity.samples());
            site.local().put(Tables.LAST_ORDER, Key.EMPTY, order.getNumber());
        }
    }

    private void survey(Work work) {
        if (!isSurveying) {
            isSurveying = true;
            runner.run(work, _ -> isSurveying = false);
        }
    }

    /** All that another shard than the root's has lies under one of its seams. */
    private boolean isVacant(Reader reader) {
        return host.shard() != Defaults.ROOT_SHARD
                && reader.scan(Tables.SEAMS, Key.EMPTY, null, 1).isEmpty();
    }

    private static long lastOrder(Reader reader) {
        return Objects.requireNonNullElse(reader.get(Tables.LAST_ORDER, Key.EMPTY), 0L);
    }
}
