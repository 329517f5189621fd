package io.cairn.manager.balance;

import static java.util.Objects.requireNonNull;

import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.Crush;
import io.cairn.protocol.wire.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The last resort for a node that stays overloaded and is written to: its disks give up some of their weight, so that
 * groups move away and take their share of new data with them.
 */
final class Easing implements Tactic {
    private static final Duration OVERLOADED = Duration.ofMinutes(5);
    private static final Duration CALM = Duration.ofMinutes(30);
    private static final Duration COOL_DOWN = Duration.ofMinutes(5);

    /** In sixteenths. */
    private static final int STEP = 4;

    private static final int MOST = 8;

    /** With the others' disks fuller than this, the space is needed more than the relief. */
    private static final double ROOMY = 0.6;

    private static final double CROWDED = 0.7;
    private static final double LEAST_GAIN = 0.05;

    private record Strained(String node, int eased) {}

    private record Calm(String node, int eased) {}

    @Override
    public List<Step> propose(Situation situation) {
        List<Node> nodes = situation
                .ableNodes()
                .filter(node -> situation.disksOf(node.getName()).findAny().isPresent())
                .toList();
        double fullness = nodes.stream()
                .mapToDouble(node -> situation.loads().usage(node.getName()).getDisk())
                .average()
                .orElse(0);
        boolean othersHaveRoom = nodes.size() > Defaults.REPLICAS && fullness < ROOMY;
        Loads loads = situation.loads();
        List<Step> steps = new ArrayList<>();
        for (Node node : nodes) {
            String name = node.getName();
            int eased = node.getEased();
            double gain = Work.ofStorage(name, situation).on(name, situation) * STEP / (Crush.SHED_STEPS - eased);
            boolean strained = othersHaveRoom
                    && eased < MOST
                    && loads.isOverloaded(name)
                    && loads.isBusy(name)
                    && gain >= LEAST_GAIN
                    && isMostlyWritten(name, situation);
            boolean calm = eased > 0 && loads.of(name) + gain < situation.threshold() - Loads.MARGIN;
            if (situation.lasts(new Strained(name, eased), strained, OVERLOADED)) {
                steps.add(ease(name, eased + STEP, gain, loads.describe(name) + ", and has had for minutes"));
            } else if (situation.lasts(new Calm(name, eased), calm, CALM)) {
                steps.add(ease(name, eased - STEP, LEAST_GAIN, loads.describe(name)));
            } else if (eased > 0 && fullness >= CROWDED) {
                steps.add(ease(name, 0, LEAST_GAIN, "the cluster needs the space"));
            }
        }
        return steps;
    }

    /** Reads can be handed over without moving anything. */
    private static boolean isMostlyWritten(String node, Situation situation) {
        long written = situation
                .disksOf(node)
                .mapToLong(disk -> disk.getDemand().getWritten())
                .sum();
        return 2 * written > Work.demandOn(node, situation);
    }

    private static Step ease(String node, int eased, double gain, String reason) {
        return new Step(
                Step.Cost.MOVE,
                gain,
                "Give %s %s/%s of its share of the data".formatted(node, Crush.SHED_STEPS - eased, Crush.SHED_STEPS),
                reason,
                Set.of("data of " + node),
                COOL_DOWN,
                Gauge.loadOf(node),
                draft -> draft.put(requireNonNull(draft.topology().nodes().get(node)).toBuilder()
                        .setEased(eased)
                        .build()));
    }
}
