package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** One thread with a clock of its own, which may be frozen. */
final class Machine {
    /** Leases allow for twice this between two clocks. */
    private static final double DRIFT = 0.04;

    boolean dead;

    private final World world;
    private final String name;
    private final double rate;
    private final Queue<Runnable> held = new ArrayDeque<>();
    private long origin;
    private boolean frozen;

    Machine(World world, String name) {
        this.world = world;
        this.name = name;
        rate = 1 + world.time.random.nextDouble(-DRIFT, DRIFT);
        origin = world.time.random.nextLong();
    }

    long nanoTime() {
        return origin + (long) (world.time.now() * rate);
    }

    void run(Runnable task) {
        if (frozen) {
            held.add(task);
        } else {
            task.run();
        }
    }

    void after(long nanos, Runnable task) {
        world.time.after(nanos == 0 ? 0 : (long) (nanos / rate) + 2, () -> run(task));
    }

    CompletableFuture<Void> delay(long nanos) {
        CompletableFuture<Void> passed = new CompletableFuture<>();
        after(nanos, () -> passed.complete(null));
        return passed;
    }

    void freeze(long duration) {
        if (frozen) {
            return;
        }
        world.trace("%s freezes for %d ms", this, duration / MILLI);
        frozen = true;
        world.time.after(duration, () -> {
            frozen = false;
            if (world.sabotage == Sabotage.STOPPED_CLOCK) {
                origin -= (long) (duration * rate);
            }
            while (!frozen && !held.isEmpty()) {
                held.remove().run();
            }
        });
    }

    @Override
    public String toString() {
        return name;
    }
}
