package io.cairn.manager.placement;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.StableHash;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The disks that one group is meant to be on, while they are changed. The map has no table of them: they are the group's
 * members, less its guests and the disks that may hold nothing. A new home is a member that is offline so far.
 */
final class Homes {
    /** A write needs two copies, so a pool with no more than that cannot wait out a grace period. */
    private static final int PAIR = 2;

    private final List<Site> homes = new ArrayList<>();
    private final List<Site> guests = new ArrayList<>();

    /** Of the other positions, if the group is one of a code's. */
    private final List<Site> siblings = new ArrayList<>();

    private final List<Site> siblingGuests = new ArrayList<>();
    private final Group group;
    private final Topology topology;
    private final int replicas;

    Homes(Group group, Draft draft, Topology topology) {
        this.group = group;
        this.topology = topology;
        this.replicas = GroupHealth.replicas(group, topology.map());
        sort(group, homes, guests);
        GroupId id = GroupId.decode(group.getId());
        int width = Code.isShard(id.pool()) ? Code.of(id.pool()).width() : 0;
        for (int position = 0; position < width; position++) {
            long sibling = new GroupId(Code.of(id.pool()).poolAt(position), id.bits(), id.prefix()).encode();
            if (sibling != group.getId()) {
                sort(requireNonNull(draft.group(sibling)), siblings, siblingGuests);
            }
        }
    }

    /** As it was given. */
    Group group() {
        return group;
    }

    List<Site> all() {
        return List.copyOf(homes);
    }

    List<Site> guests() {
        return List.copyOf(guests);
    }

    /** Negative if there are too many. */
    int lacking() {
        return Math.max(replicas, group.getReaders()) - homes.size();
    }

    /** How many more guests have to stand in for homes that are down. */
    int lackingStandIns() {
        return (int) (standInsNeeded() - guests.stream().filter(Site::up).count());
    }

    /** The homes of this and its sibling groups, which a further one should keep away from. */
    List<Site> neighbours() {
        return Stream.concat(homes.stream(), siblings.stream()).toList();
    }

    /** Whether a disk's node has no other part of the same data. */
    boolean admits(Site site, @Nullable Site replaced) {
        return !hasNode(homes, site.node(), replaced)
                && !hasNode(siblings, site.node(), null)
                && !hasNode(siblingGuests, site.node(), null);
    }

    boolean sharesItsNode(Site home) {
        return hasNode(homes, home.node(), home) || hasNode(siblings, home.node(), null);
    }

    int inRack(String rack) {
        int count = 0;
        for (Site site : homes) {
            count += site.rack().equals(rack) ? 1 : 0;
        }
        for (Site site : siblings) {
            count += site.rack().equals(rack) ? 1 : 0;
        }
        return count;
    }

    /** The racks that have two fewer of the group than a home's has. Spare replicas may be anywhere. */
    Stream<String> roomierRacks(Site home) {
        int crowd = inRack(home.rack());
        return crowd < 2 || group.getReaders() > replicas
                ? Stream.empty()
                : topology.racks().stream().filter(rack -> inRack(rack) <= crowd - 2);
    }

    /** Whether no change to other disks could improve on these. */
    boolean areFinal() {
        return lacking() == 0
                && lackingStandIns() <= 0
                && homes.stream().allMatch(home -> roomierRacks(home).findAny().isEmpty());
    }

    boolean isTrusted(Site site) {
        return group.getActiveDisksList().contains(site.disk());
    }

    Member.State stateOf(Site site) {
        return group.getMembersList().stream()
                .filter(member -> member.getDisk() == site.disk())
                .map(Member::getState)
                .findAny()
                .orElse(Member.State.OFFLINE);
    }

    /** The greatest is the one that is missed least: one with no copy yet, or one that is down. */
    Comparator<Site> byLoss() {
        return Comparator.<Site, Boolean>comparing(site -> !isTrusted(site))
                .thenComparing(site -> !site.up())
                .thenComparing(site -> stateOf(site) == Member.State.OFFLINE);
    }

    void add(Site site) {
        guests.remove(site);
        homes.add(site);
    }

    /** Makes a guest of a home, or of a further disk. */
    void host(Site site) {
        homes.remove(site);
        guests.add(site);
    }

    /** The group with these homes and guests. Its chain is as it was. */
    Group toGroup() {
        List<Long> guestIds = guests.stream().map(Site::disk).toList();
        List<Long> added = Stream.concat(homes.stream(), guests.stream())
                .map(Site::disk)
                .filter(disk -> group.getMembersList().stream().noneMatch(member -> member.getDisk() == disk))
                .toList();
        if (added.isEmpty() && Set.copyOf(guestIds).equals(Set.copyOf(group.getGuestsList()))) {
            return group;
        }
        Group.Builder changed = group.toBuilder().clearGuests().addAllGuests(guestIds);
        added.forEach(disk -> changed.addMembersBuilder().setDisk(disk));
        return changed.build();
    }

    /** The disks that the chain should have, head first. A hash orders them, so that a disk heads its share of chains. */
    List<Long> wanted() {
        long draw = GroupId.decode(group.getId()).draw();
        return Stream.concat(
                        homes.stream()
                                .sorted(comparing(Site::spared)
                                        .thenComparingLong(site -> StableHash.of(site.disk(), draw))),
                        guests.stream().filter(Site::up).limit(standInsNeeded()))
                .map(Site::disk)
                .toList();
    }

    private long standInsNeeded() {
        return replicas == PAIR
                ? Math.max(
                        0,
                        Math.min(PAIR, homes.size())
                                - homes.stream().filter(Site::up).count())
                : 0;
    }

    private void sort(Group from, List<Site> toHomes, List<Site> toGuests) {
        for (Member member : from.getMembersList()) {
            Site site = topology.site(member.getDisk());
            if (site != null && site.mayHold()) {
                (from.getGuestsList().contains(member.getDisk()) ? toGuests : toHomes).add(site);
            }
        }
    }

    private static boolean hasNode(List<Site> sites, String node, @Nullable Site except) {
        for (Site site : sites) {
            if (site.node().equals(node) && !site.equals(except)) {
                return true;
            }
        }
        return false;
    }
}
