package io.cairn.manager.placement;

import static java.util.Objects.requireNonNull;

import io.cairn.manager.map.Draft;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Crush;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Group;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes up what a group lacks in homes, during one pass. A group keeps those that it has, so a change to the cluster
 * costs only as much as it touches. CRUSH draws each new one, from the disks that are short of their share and not busy.
 */
public final class WantedDisks {
    /** A draw takes time for each disk, and the manager must go on hearing its nodes. */
    private static final long DISKS_PER_PASS = 30_000_000;

    private static final double FAR_OVER = 1.25;

    private record Need(int pool, double size, double fairFill) {}

    /** A draw is quick once it has met a disk with no reluctance, so that is counted from the least there is. */
    private final Map<Need, Integer> leastReluctance = new HashMap<>();

    private final Draft draft;
    private final Topology topology;
    private final Predicate<String> isBusy;
    private @Nullable Holdings holdings;
    private long disksDrawn;

    WantedDisks(Draft draft, Topology topology, Predicate<String> isBusy) {
        this.draft = draft;
        this.topology = topology;
        this.isBusy = isBusy;
    }

    /** Gives the disks that each group would get under this map. */
    public static Function<Group, List<Long>> predict(ClusterMap map) {
        Draft draft = new Draft(map);
        WantedDisks wanted = new WantedDisks(draft, new Topology(map), _ -> false);
        return group -> {
            Homes homes = wanted.complete(group);
            draft.put(homes.toGroup());
            return homes.wanted();
        };
    }

    /** Whether further groups should wait for the next pass. */
    boolean isSpent() {
        return disksDrawn >= DISKS_PER_PASS;
    }

    /** The result must be put in the draft. */
    Homes complete(Group group) {
        Homes homes = new Homes(group, draft, topology);
        Comparator<Site> dispensable = homes.byLoss()
                .thenComparingInt(site -> homes.inRack(site.rack()))
                .thenComparingDouble(site -> holdings().of(group, site).fill());
        for (Site home : homes.all()) {
            if (homes.sharesItsNode(home)) {
                dismiss(
                        homes,
                        homes.all().stream()
                                .filter(site -> site.node().equals(home.node()))
                                .max(dispensable)
                                .orElseThrow());
            }
        }
        while (homes.lacking() < 0) {
            dismiss(homes, Collections.max(homes.all(), dispensable));
        }
        fill(homes);
        homes.all().stream()
                .filter(home ->
                        homes.roomierRacks(home).anyMatch(rack -> topology.upHostsIn(rack) > homes.inRack(rack)))
                .max(dispensable)
                .ifPresent(home -> moveToRoomierRack(homes, home));
        addStandIns(homes);
        return homes;
    }

    /** A guest has the data already. */
    private void fill(Homes homes) {
        for (Site guest : homes.guests()) {
            if (homes.lacking() > 0 && guest.up() && homes.admits(guest, null)) {
                add(homes, guest);
            }
        }
        if (homes.lacking() > 0) {
            Crush.Draw draw = draw(homes);
            Site next;
            while (homes.lacking() > 0 && (next = choose(draw, homes, homes.neighbours(), null)) != null) {
                add(homes, next);
            }
        }
    }

    private void moveToRoomierRack(Homes homes, Site home) {
        List<Site> others =
                homes.neighbours().stream().filter(site -> !site.equals(home)).toList();
        Site next = choose(draw(homes), homes, others, home);
        if (next != null && homes.roomierRacks(home).anyMatch(next.rack()::equals)) {
            dismiss(homes, home);
            add(homes, next);
        }
    }

    private void addStandIns(Homes homes) {
        while (homes.lackingStandIns() > 0) {
            List<Site> taken = Stream.concat(
                            homes.all().stream(), homes.guests().stream().filter(Site::up))
                    .toList();
            Site next = choose(draw(homes), homes, taken, null);
            if (next == null) {
                return;
            }
            homes.host(next);
        }
    }

    private Crush.Draw draw(Homes homes) {
        disksDrawn += topology.sites().size();
        return topology.draw(homes.group());
    }

    private @Nullable Site choose(Crush.Draw draw, Homes homes, List<Site> taken, @Nullable Site replaced) {
        Group group = homes.group();
        Need need = new Need(
                GroupId.decode(group.getId()).pool(),
                holdings().sizeOf(group),
                holdings().fairFill(group));
        int least = leastReluctance.computeIfAbsent(
                need,
                _ -> topology.sites().stream()
                        .filter(site -> site.mayHold() && site.up())
                        .mapToInt(site -> reluctance(site, group, need))
                        .min()
                        .orElse(0));
        OptionalLong chosen = draw.next(taken.stream().map(Site::disk).toList(), disk -> {
            Site candidate = requireNonNull(topology.site(disk));
            return candidate.up() && homes.admits(candidate, replaced)
                    ? Math.max(0, reluctance(candidate, group, need) - least)
                    : Crush.NEVER;
        });
        Site site = chosen.isPresent() ? topology.site(chosen.getAsLong()) : null;
        if (site != null && reluctance(site, group, need) > least) {
            leastReluctance.remove(need);
        }
        return site;
    }

    /** A busy node comes after a disk that is somewhat over its share, but before one that is far over. */
    private int reluctance(Site site, Group group, Need need) {
        Holdings.Holding holding = holdings().of(group, site);
        double after = holding.fillWith(need.size()) / need.fairFill();
        int busy = isBusy.test(site.node()) ? 3 : 0;
        if (holding.fillWith(need.size() / 2) <= need.fairFill()) {
            return busy;
        }
        return busy + (after <= Levelling.HIGH ? 1 : after <= FAR_OVER && !site.sheds() ? 2 : 6);
    }

    private void add(Homes homes, Site site) {
        holdings().of(homes.group(), site).add(homes.group(), holdings().sizeOf(homes.group()));
        homes.add(site);
    }

    private void dismiss(Homes homes, Site site) {
        holdings().of(homes.group(), site).remove(homes.group(), holdings().sizeOf(homes.group()));
        homes.host(site);
    }

    /** Counting takes a look at every group, which most passes can do without. */
    private Holdings holdings() {
        if (holdings == null) {
            holdings = new Holdings(draft.map(), topology);
        }
        return holdings;
    }
}
