package io.cairn.system.fault;

import io.cairn.system.fault.load.Load;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Rig;
import io.cairn.system.moves.ForcedMoves;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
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
        if (moves) {
            System.setProperty(ForcedMoves.SWITCH, "true");
        }
        try {
            Rig.run(Layout.ofNodes(3), seed, calm ? this::stayCalm : this::inflictFaults);
        } catch (TestAbortedException e) {
            System.err.println("faults: " + e.getMessage());
            return 1;
        }
        System.out.println("Passed: no failed call, lost write, stale read, doubled operation or wrong byte.");
        return 0;
    }

    private void inflictFaults(Rig rig) throws IOException, InterruptedException {
        FaultRun run = new FaultRun(rig);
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
        Load load = Load.start(rig, Load.Pace.FULL);
        watch.requireFor(duration == null ? Duration.ofMinutes(10) : duration);
        load.finish();
        System.out.printf(
                "No false failure in %,d calls. The longest took %s.%n",
                load.history().calls(), Tally.seconds(load.history().takeLongestPause()));
    }
}
