package io.cairn.manager.placement;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.map.Draft;
import io.cairn.manager.placement.Holdings.Holding;
import io.cairn.protocol.layout.StableHash;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * Evens out each pool over the disks, by moving one replica at a time from the disk that is furthest over its share to
 * the one that is furthest under. Every move brings those two closer together, so it comes to an end. It only changes
 * homes; {@link Repairs} paces the copying.
 */
public final class Levelling {
    /** A disk between these parts of its share is left in peace. The upper leaves room for what a repair brings. */
    private static final double LOW = 0.97;

    static final double HIGH = 1.045;

    /** Keeps rounding from moving a replica between two disks that would only swap their fills. */
    private static final double BIAS = 0.505;

    private static final Comparator<Holding> BY_FILL =
            comparingDouble(Holding::fill).thenComparingLong(holding -> holding.site.disk());

    /**
     * What one look has found and done.
     *
     * @param spread the furthest that a disk was off its share, before these moves
     * @param furthest that disk's node
     * @param copies the moves that have data to copy
     * @param takers the nodes that get those
     * @param isUnderWay earlier moves have yet to be carried out
     */
    public record Result(
            double spread, String furthest, int copies, Set<String> takers, boolean hasChanged, boolean isUnderWay) {}

    private record Move(Homes homes, Holding giver, Holding receiver) {}

    private final Set<String> takers = new TreeSet<>();
    private final Draft draft;
    private final Topology topology;
    private final Holdings holdings;
    private double spread;
    private String furthest = "";
    private int moves;
    private int copies;

    private Levelling(Draft draft) {
        this.draft = draft;
        this.topology = new Topology(draft.map());
        this.holdings = new Holdings(draft.map(), topology);
    }

    /** Unless it may move {@code freely}, only disks that are too full give anything up. */
    public static Result plan(Draft draft, Predicate<String> isBusy, boolean freely) {
        boolean isUnderWay = draft.map().groups().values().stream().anyMatch(group -> group.getGuestsCount() > 0);
        Levelling levelling = new Levelling(draft);
        for (Collection<Holding> pool : levelling.holdings.pools()) {
            List<Holding> disks =
                    pool.stream().filter(holding -> holding.site.up()).toList();
            levelling.rescueRepairs(disks);
            levelling.level(disks, freely, isBusy);
            // A full disk refuses writes, which is worse than what a copy costs a busy node.
            if (disks.stream().anyMatch(disk -> disk.site.sheds())) {
                levelling.level(disks, false, _ -> false);
            }
        }
        return new Result(
                levelling.spread,
                levelling.furthest,
                levelling.copies,
                levelling.takers,
                levelling.moves > 0,
                isUnderWay);
    }

    /** A repair or a rebuild may never end on a full disk, so none is left there, not even as part of its share. */
    private void rescueRepairs(List<Holding> disks) {
        for (Holding giver : disks.stream().filter(disk -> disk.site.isFull()).toList()) {
            for (long id : List.copyOf(giver.groups)) {
                Group group = requireNonNull(draft.group(id));
                if (!draft.isFull()
                        && (group.getRebuilding() || (awaitsRepair(group) && mayLackRoom(giver.site, group)))) {
                    Homes homes = new Homes(group, draft, topology);
                    disks.stream()
                            .filter(disk -> !disk.site.isFull() && mayMove(homes, giver.site, disk.site))
                            .min(BY_FILL)
                            .ifPresent(receiver -> move(homes, giver, receiver));
                }
            }
        }
    }

    private void level(List<Holding> disks, boolean freely, Predicate<String> isBusy) {
        double mean = disks.stream().mapToDouble(holding -> holding.held).sum()
                / disks.stream()
                        .mapToDouble(holding -> (double) holding.site.weight())
                        .sum();
        if (!(mean > 0)) {
            return;
        }
        NavigableSet<Holding> givers = new TreeSet<>(BY_FILL);
        NavigableSet<Holding> receivers = new TreeSet<>(BY_FILL);
        for (Holding disk : disks) {
            if (Math.abs(disk.fill() / mean - 1) > spread) {
                spread = Math.abs(disk.fill() / mean - 1);
                furthest = disk.site.node();
            }
            if (freely || disk.site.sheds()) {
                givers.add(disk);
            }
            if (!isBusy.test(disk.site.node()) && !disk.site.isFull()) {
                receivers.add(disk);
            }
        }
        while (!givers.isEmpty() && !draft.isFull()) {
            find(givers.removeLast(), mean, receivers).ifPresent(move -> make(move, givers, receivers));
        }
    }

    /** The sets are ordered by fill, so the two disks are taken out while that changes. The giver has another turn. */
    private void make(Move move, Set<Holding> givers, Set<Holding> receivers) {
        boolean giverReceives = receivers.remove(move.giver());
        boolean receiverGives = givers.remove(move.receiver());
        receivers.remove(move.receiver());
        move(move.homes(), move.giver(), move.receiver());
        givers.add(move.giver());
        receivers.add(move.receiver());
        if (giverReceives) {
            receivers.add(move.giver());
        }
        if (receiverGives) {
            givers.add(move.receiver());
        }
    }

    private Optional<Move> find(Holding giver, double mean, NavigableSet<Holding> receivers) {
        double limit = giver.fill() > mean * HIGH ? giver.fill() : Math.min(giver.fill(), mean * LOW);
        if (receivers.isEmpty() || receivers.first().fill() >= limit) {
            return Optional.empty();
        }
        List<Homes> movable = movableFrom(giver);
        double smallest = movable.stream()
                .mapToDouble(homes -> holdings.sizeOf(homes.group()))
                .min()
                .orElse(1);
        Map<String, Boolean> openRacks = new HashMap<>();
        for (Holding receiver : receivers) {
            if (receiver.fill() >= Math.min(limit, giver.fillWith(-smallest * BIAS))) {
                break;
            }
            if (!openRacks.computeIfAbsent(
                    receiver.site.rack(),
                    rack -> movable.stream().anyMatch(homes -> keepsRacks(homes, giver.site, rack)))) {
                continue;
            }
            Optional<Homes> best = choose(movable, giver, receiver, mean);
            if (best.isPresent()) {
                return Optional.of(new Move(best.get(), giver, receiver));
            }
        }
        return Optional.empty();
    }

    /** Best is a move that changes a plan and copies nothing more; then the largest that calls for no move back. */
    private Optional<Homes> choose(List<Homes> movable, Holding giver, Holding receiver, double mean) {
        ToDoubleFunction<Homes> bySize = homes -> {
            double size = holdings.sizeOf(homes.group());
            boolean overshoots = giver.fillWith(-size) < mean * LOW || receiver.fillWith(size) > mean * HIGH;
            return overshoots ? -size : size;
        };
        return movable.stream()
                .filter(homes -> {
                    double half = holdings.sizeOf(homes.group()) * BIAS;
                    return receiver.fillWith(half) < giver.fillWith(-half) && mayMove(homes, giver.site, receiver.site);
                })
                .max(Comparator.<Homes, Boolean>comparing(
                                homes -> !homes.isTrusted(giver.site) || homes.isTrusted(receiver.site))
                        .thenComparingDouble(bySize)
                        .thenComparingLong(homes -> StableHash.of(homes.group().getId(), receiver.site.disk())));
    }

    private List<Homes> movableFrom(Holding giver) {
        return giver.groups.stream()
                .map(id -> requireNonNull(draft.group(id)))
                .filter(group -> group.getReaders() == 0 && !group.getRebuilding())
                .filter(group -> !awaitsRepair(group) || mayLackRoom(giver.site, group))
                .map(group -> new Homes(group, draft, topology))
                .filter(homes -> homes.lacking() == 0 && homes.all().stream().allMatch(Site::up))
                // A copy that has begun is finished, unless its disk may be too full for that.
                .filter(homes -> giver.site.sheds() || homes.stateOf(giver.site) != Member.State.SYNCING)
                .toList();
    }

    private boolean awaitsRepair(Group group) {
        return group.getActiveVersion() > 0 && GroupHealth.lacksCopies(group, topology.map());
    }

    /** Whether a repair waits for a copy on this disk, which may be too full ever to finish it. */
    private static boolean mayLackRoom(Site site, Group group) {
        return site.sheds() && !group.getActiveDisksList().contains(site.disk());
    }

    private void move(Homes homes, Holding giver, Holding receiver) {
        Group group = homes.group();
        double size = holdings.sizeOf(group);
        giver.remove(group, size);
        receiver.add(group, size);
        homes.host(giver.site);
        homes.add(receiver.site);
        draft.put(homes.toGroup());
        moves++;
        if (group.getActiveVersion() > 0) {
            copies++;
            takers.add(receiver.site.node());
        }
    }

    private static boolean mayMove(Homes homes, Site from, Site to) {
        return homes.admits(to, from) && keepsRacks(homes, from, to.rack());
    }

    private static boolean keepsRacks(Homes homes, Site from, String rack) {
        return rack.equals(from.rack()) || homes.inRack(rack) < homes.inRack(from.rack());
    }
}
