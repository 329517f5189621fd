package io.cairn.system.fault;

import io.cairn.system.fault.load.Load;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;

/** Inflicts faults one after another on a cluster under load, each as soon as it has recovered from the last. */
final class FaultRun {
    /** Longer than it takes to notice a silent node and to wait out its leases. */
    private static final Duration LONG_HOLD = Duration.ofMillis(2600);

    private static final int SHORT_HOLD_MILLIS = 600;

    private final Tally tally = new Tally();
    private final Rig rig;
    private final Load load;

    FaultRun(Rig rig) throws IOException {
        this(rig, Load.start(rig, Load.Pace.STEADY));
    }

    FaultRun(Rig rig, Load load) {
        this.rig = rig;
        this.load = load;
    }

    /** So many faults, in shuffled rounds that each give every kind its share. */
    static List<Fault> plan(Collection<Fault> kinds, int count, RandomGenerator random) {
        List<Fault> plan = new ArrayList<>();
        while (plan.size() < count) {
            plan.addAll(round(kinds, random));
        }
        return plan.subList(0, count);
    }

    static List<Fault> round(Collection<Fault> kinds, RandomGenerator random) {
        List<Fault> round = new ArrayList<>();
        kinds.forEach(kind -> round.addAll(Collections.nCopies(kind.share, kind)));
        Collections.shuffle(round, random);
        return round;
    }

    /** On any node, and lasting in so many cases of a hundred. Gives the longest call meanwhile. */
    Duration inflict(Fault fault, int percentLasting) throws IOException, InterruptedException {
        return inflict(fault, rig.machines(), percentLasting);
    }

    Duration inflict(Fault fault, List<Machine> candidates, int percentLasting)
            throws IOException, InterruptedException {
        RandomGenerator random = rig.random();
        Machine victim = candidates.get(random.nextInt(candidates.size()));
        boolean lasting = fault != Fault.POWER_ALL && fault != Fault.FLIP_BITS && random.nextInt(100) < percentLasting;
        return inflict(fault, victim, lasting);
    }

    /** A lasting fault that clients should ride out is not ended until they all have. */
    Duration inflict(Fault fault, Machine victim, boolean lasting) throws IOException, InterruptedException {
        Duration hold = lasting ? LONG_HOLD : Duration.ofMillis(rig.random().nextInt(SHORT_HOLD_MILLIS));
        rig.note("%s, %s, %d ms".formatted(fault, victim, hold.toMillis()));
        long began = System.nanoTime();
        load.awaitChangeInFlight();
        Fault.Cure cure = fault.inflict(victim, rig, load);
        Thread.sleep(hold);
        if (lasting && fault.isRiddenOut) {
            load.awaitProgress();
        }
        rig.note("ending it");
        cure.apply();
        rig.awaitHealth();
        load.awaitProgress();
        Duration pause = load.history().takeLongestPause();
        rig.note("recovered; the longest call took " + pause.toMillis() + " ms");
        tally.add(fault, lasting, pause, Duration.ofNanos(System.nanoTime() - began));
        return pause;
    }

    /** Checks the files and the history. */
    void finish() throws IOException, InterruptedException {
        load.finish();
    }

    String report() throws IOException {
        return "%s%n%,d calls, of which %,d were refused for lack of space.%n%n%s"
                .formatted(tally, load.history().calls(), load.refusalsForSpace(), Evidence.of(rig));
    }
}
