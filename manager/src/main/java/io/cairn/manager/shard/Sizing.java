package io.cairn.manager.shard;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import io.cairn.manager.balance.Situation;
import io.cairn.manager.balance.Step;
import io.cairn.manager.balance.Tactic;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.ShardLoad;
import io.cairn.protocol.wire.Shed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Divides a shard that has grown very large, and empties one that has long been idle and small. */
public final class Sizing implements Tactic {
    /** Some gigabytes, which a new member must be sent whole. */
    static final long LARGE = 50_000_000;

    static final long SMALL = 100_000;
    static final Duration LONG_IDLE = Duration.ofMinutes(10);
    private static final double IDLE_OPERATIONS = 10;
    private static final Duration COOL_DOWN = Duration.ofMinutes(1);

    /** These steps yield to any that helps with load. */
    private static final double GAIN = 0.01;

    private record Large(int shard) {}

    private record Idle(int shard) {}

    @Override
    public List<Step> propose(Situation situation) {
        List<Standing> all = Standing.ofAll(situation);
        List<Standing> settled =
                all.stream().filter(shard -> shard.isSettled(situation.map())).toList();
        List<Step> steps = new ArrayList<>();
        for (Standing shard : all) {
            boolean large = situation.lasts(new Large(shard.id()), shard.load().getInodes() > LARGE, COOL_DOWN);
            boolean idle = situation.lasts(new Idle(shard.id()), isNeedless(shard), LONG_IDLE);
            if (large
                    && settled.contains(shard)
                    && settled.size() == situation.map().shards().size()) {
                divide(shard, settled, situation).ifPresent(steps::add);
            } else if (idle && settled.contains(shard)) {
                retire(shard, settled, situation).ifPresent(steps::add);
            }
        }
        return steps;
    }

    private static boolean isNeedless(Standing shard) {
        ShardLoad load = shard.load();
        return shard.id() != Defaults.ROOT_SHARD
                && !shard.shard().getDormant()
                && !load.getHasPins()
                && load.getOperations() < IDLE_OPERATIONS
                && load.getInodes() < SMALL;
    }

    /** It gains something only if the names go to other nodes' disks. */
    private static Optional<Step> divide(Standing large, List<Standing> all, Situation situation) {
        List<String> members = large.shard().getMembersList();
        long inodes = large.load().getInodes();
        String reason = "shard %s has about %s million inodes".formatted(large.id(), inodes / 1_000_000);
        Optional<Standing> smallest = all.stream()
                .filter(shard -> shard.load().getInodes() < LARGE / 2
                        && !members.containsAll(shard.shard().getMembersList()))
                .min(comparingLong(shard -> shard.load().getInodes()));
        if (smallest.isEmpty()) {
            return Founding.isUnderWay(situation.map())
                    ? Optional.empty()
                    : Founding.step(situation, node -> !members.contains(node.getName()), Step.Cost.MOVE, GAIN, reason);
        }
        double share = (inodes - smallest.get().load().getInodes()) / (2.0 * inodes);
        return Optional.of(step(
                "Move %s%% of the inodes of shard %s to shard %s"
                        .formatted(
                                Math.round(100 * share),
                                large.id(),
                                smallest.get().id()),
                large,
                Shed.newBuilder()
                        .setTo(smallest.get().id())
                        .setMeasure(Shed.Measure.SIZE)
                        .setShare(share)
                        .setReason(reason)));
    }

    /** Names go only to a lower number, so that two idle shards do not pass them back and forth. */
    private static Optional<Step> retire(Standing idle, List<Standing> all, Situation situation) {
        String reason = "shard %s has been idle and small for %s minutes".formatted(idle.id(), LONG_IDLE.toMinutes());
        return all.stream()
                .filter(shard -> shard.id() < idle.id()
                        && !shard.shard().getDormant()
                        && (idle.load().getVacant() || shard.strain() < situation.threshold()))
                .min(comparingInt(Standing::id))
                .map(heir -> step(
                        "Retire shard %s into shard %s".formatted(idle.id(), heir.id()),
                        idle,
                        Shed.newBuilder()
                                .setTo(heir.id())
                                .setMeasure(Shed.Measure.EVERYTHING)
                                .setReason(reason)));
    }

    private static Step step(String action, Standing giver, Shed.Builder order) {
        return new Step(
                Step.Cost.MOVE,
                GAIN,
                action,
                order.getReason(),
                Set.of(Step.shard(giver.id())),
                COOL_DOWN,
                Standing.gauge("inodes", giver.id(), order.getTo(), ShardLoad::getInodes),
                draft -> Orders.give(draft, giver.id(), order));
    }
}
