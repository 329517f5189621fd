package io.cairn.system.fault;

import static java.util.stream.Collectors.toSet;

import io.cairn.system.fault.load.Load;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.opentest4j.TestAbortedException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The long runs. */
@Command(
        name = "system-tests/faults",
        description = "Inflict faults on three nodes under load, and check all that their clients were told.",
        footer =
                "%nThe other scenarios: system-tests/faults scenarios [CLASS[#METHOD]]%nForced moves on a cluster of yours: system-tests/faults moves",
        sortOptions = false)
public final class FaultSuite implements Callable<Integer> {
    @Option(names = "--faults", paramLabel = "N", description = "How many (default: ${DEFAULT-VALUE})")
    private int faults = 500;

    @Option(
            names = "--kinds",
            split = ",",
            paramLabel = "KIND",
            description = "Some of ${COMPLETION-CANDIDATES} (default: all)")
    private List<Fault> kinds = List.of(Fault.values());

    @Option(
            names = "--lasting",
            paramLabel = "PERCENT",
            description = "How many outlast failure detection (default: ${DEFAULT-VALUE})")
    private int percentLasting = 25;

    @Option(names = "--seed", paramLabel = "N", description = "Picks the faults and the calls (default: random)")
    private long seed = new SplittableRandom().nextLong(Long.MAX_VALUE);

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            description = "Start no fault after this long, such as 90s or 5m")
    private Duration duration;

    @Option(names = "--moves", description = "Keep moving and splitting directories over three shards meanwhile")
    private boolean moves;

    @Option(names = "--coded", description = "Code all data that rests, and snapshot and restore some of it")
    private boolean coded;

    @Option(names = "--mount", description = "Make some of the calls through a mount")
    private boolean mount;

    @Option(
            names = "--soak",
            paramLabel = "TIME",
            description = "All three for so long, such as 1h, and fail if memory, threads or descriptors grow")
    private Duration soak;

    @Option(names = "--calm", description = "No faults, but full load for the duration (default: 10m)")
    private boolean calm;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help")
    boolean help;

    public static void main(String... arguments) {
        System.exit(new CommandLine(new FaultSuite())
                .registerConverter(Duration.class, text -> Duration.parse("PT" + text.toUpperCase(Locale.ROOT)))
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        System.out.println("Seed " + seed);
        try {
            Rig.run(Layout.ofNodes(3), seed, this::play);
        } catch (TestAbortedException e) {
            System.err.println("faults: " + e.getMessage());
            return 1;
        }
        System.out.println("Passed: no failed call, lost write, stale read, doubled operation or wrong byte.");
        return 0;
    }

    private void play(Rig rig) throws IOException, InterruptedException {
        if (soak != null) {
            new Soak(rig).runFor(soak, kinds, percentLasting);
        } else if (calm) {
            stayCalm(rig);
        } else {
            inflictFaults(rig);
        }
    }

    private Set<Load.Extra> extras() {
        Map<Load.Extra, Boolean> wanted =
                Map.of(Load.Extra.MOVES, moves, Load.Extra.CODING, coded, Load.Extra.MOUNT, mount);
        return wanted.keySet().stream().filter(wanted::get).collect(toSet());
    }

    private void inflictFaults(Rig rig) throws IOException, InterruptedException {
        FaultRun run = new FaultRun(rig, Load.start(rig, Load.Pace.STEADY, extras()));
        List<Fault> plan = FaultRun.plan(kinds, faults, rig.random());
        long began = System.nanoTime();
        try {
            for (int i = 0; i < plan.size() && (duration == null || System.nanoTime() - began < duration.toNanos()); ) {
                Fault fault = plan.get(i++);
                System.err.printf(
                        "%d/%d %s: pause %s%n", i, faults, fault, Tally.seconds(run.inflict(fault, percentLasting)));
            }
            run.finish();
        } finally {
            System.out.println(run.report());
        }
    }

    private void stayCalm(Rig rig) throws IOException, InterruptedException {
        Calm watch = new Calm(rig);
        Load load = Load.start(rig, Load.Pace.FULL, extras());
        watch.requireFor(duration == null ? Duration.ofMinutes(10) : duration);
        load.finish();
        System.out.printf(
                "No false failure in %,d calls. The longest took %s.%n",
                load.history().calls(), Tally.seconds(load.history().takeLongestPause()));
    }
}
