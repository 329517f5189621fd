package io.cairn.system.fault;

import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.system.fault.load.Load;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.List;
import java.util.Queue;

/** Every workload under faults, for long enough to show a leak. Only one node is ever restarted, as that hides one. */
final class Soak {
    private static final int SAMPLES = 30;

    /** A sample takes seconds, in which the load rests. */
    private static final Duration SHORTEST_PERIOD = Duration.ofSeconds(20);

    private final Rig rig;
    private final Load load;
    private final FaultRun run;
    private final Footprints footprints;
    private final Machine mortal;

    Soak(Rig rig) throws IOException {
        this.rig = rig;
        this.load = Load.start(rig, Load.Pace.STEADY, EnumSet.allOf(Load.Extra.class));
        this.run = new FaultRun(rig, load);
        this.footprints = new Footprints(rig.folder());
        this.mortal = rig.machines().getLast();
    }

    void runFor(Duration duration, List<Fault> kinds, int percentLasting) throws IOException, InterruptedException {
        List<Fault> sparing =
                kinds.stream().filter(kind -> kind != Fault.POWER_ALL).toList();
        long period = Math.max(SHORTEST_PERIOD.toNanos(), duration.toNanos() / SAMPLES);
        long began = System.nanoTime();
        Queue<Fault> plan = new ArrayDeque<>();
        try {
            while (System.nanoTime() - began < duration.toNanos()) {
                for (long sampled = System.nanoTime(); System.nanoTime() - sampled < period; ) {
                    if (plan.isEmpty()) {
                        plan.addAll(FaultRun.round(sparing, rig.random()));
                    }
                    Fault fault = plan.remove();
                    run.inflict(fault, fault.endsProcess() ? List.of(mortal) : rig.machines(), percentLasting);
                }
                load.checkAtRest(() -> sample(Duration.ofNanos(System.nanoTime() - began)));
            }
            run.finish();
        } finally {
            System.out.println(run.report());
        }
        footprints.requireFlatBut(mortal.name());
    }

    private void sample(Duration elapsed) throws IOException {
        System.out.printf(
                "After %d s and %,d calls, with %,d MiB stored:%n",
                elapsed.toSeconds(),
                load.history().calls(),
                rig.awaitStatus("a status", ClusterStatus::getWritable).getUsedBytes() >> 20);
        for (Machine machine : rig.machines()) {
            System.out.println(footprints.sample(machine.name(), machine.pid()));
        }
        System.out.println(
                footprints.sample("mount", load.mount().orElseThrow().process().pid()));
        System.out.println(footprints.sample("clients", ProcessHandle.current().pid()));
    }
}
