package io.cairn.protocol.map;

import io.cairn.protocol.layout.StableHash;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Node;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.LongToIntFunction;

/**
 * Picks disks for a placement group. As in CRUSH's straw2, each disk draws an exponentially
 * distributed cost from the group's id and its own, divided by its weight, and the cheapest wins. A disk's cost does not
 * depend on the other disks, so a change moves only what it must. All arithmetic is on integers, which every machine
 * computes alike.
 */
public final class Crush {
    /** A disk sheds its weight in so many equal steps. */
    public static final int SHED_STEPS = 16;

    /** The reluctance toward a disk that must not be picked. */
    public static final int NEVER = Integer.MAX_VALUE;

    /** Keeps a cost times a weight within a long. */
    private static final long MAX_WEIGHT = 1 << 26;

    private static final int FRACTION_BITS = 31;
    private static final long ONE = 1L << FRACTION_BITS;

    private final long[] ids;
    private final long[] weights;
    private final int[] hostOf;
    private final int[] rackOf;
    private final int hostCount;
    private final int rackCount;

    public Crush(ClusterMap map) {
        List<Disk> disks = map.disks().values().stream()
                .filter(disk -> mayHold(disk, map))
                .sorted(Comparator.comparingLong(Disk::getId))
                .toList();
        ids = new long[disks.size()];
        weights = new long[ids.length];
        hostOf = new int[ids.length];
        rackOf = new int[ids.length];
        Map<String, Integer> hosts = new HashMap<>();
        Map<String, Integer> racks = new HashMap<>();
        for (int i = 0; i < ids.length; i++) {
            Disk disk = disks.get(i);
            Node node = Objects.requireNonNull(map.nodeOf(disk.getId()));
            ids[i] = disk.getId();
            weights[i] = weightOf(disk, node);
            hostOf[i] = hosts.computeIfAbsent(node.getName(), name -> hosts.size());
            rackOf[i] = racks.computeIfAbsent(node.getRack(), name -> racks.size());
        }
        hostCount = hosts.size();
        rackCount = racks.size();
    }

    /** Whether a disk is among those that are drawn from. One that is only down still is. */
    public static boolean mayHold(Disk disk, ClusterMap map) {
        return !disk.getOut()
                && disk.getWeight() != 0
                && !Objects.requireNonNull(map.nodeOf(disk.getId())).getDraining();
    }

    /** What is left of a disk's weight, for all that it or its node has given up. */
    public static long weightOf(Disk disk, Node node) {
        return Math.min(Integer.toUnsignedLong(disk.getWeight()), MAX_WEIGHT / SHED_STEPS)
                * (SHED_STEPS - Math.max(disk.getShed(), node.getEased()));
    }

    public Draw draw(long group) {
        return new Draw(group);
    }

    /** What every disk has drawn for one group. */
    public final class Draw {
        private final int[] draws = new int[ids.length];

        private Draw(long group) {
            for (int i = 0; i < draws.length; i++) {
                draws[i] = (int) (StableHash.of(group, ids[i]) >>> (Long.SIZE - FRACTION_BITS));
            }
        }

        /**
         * A further disk, on a host that has none of those taken. It is in a rack with as few of them as can be; then
         * one that the caller is least reluctant to have, from 0 up; and then the cheapest.
         */
        public OptionalLong next(List<Long> taken, LongToIntFunction reluctance) {
            boolean[] hostUsed = new boolean[hostCount];
            int[] rackUse = new int[rackCount];
            for (long disk : taken) {
                int index = Arrays.binarySearch(ids, disk);
                if (index >= 0) {
                    hostUsed[hostOf[index]] = true;
                    rackUse[rackOf[index]]++;
                }
            }
            int best = cheapest(hostUsed, rackUse, reluctance);
            return best < 0 ? OptionalLong.empty() : OptionalLong.of(ids[best]);
        }

        private int cheapest(boolean[] hostUsed, int[] rackUse, LongToIntFunction reluctance) {
            long idealRank = rank(Arrays.stream(rackUse).min().orElse(0), 0);
            int best = -1;
            long bestRank = Long.MAX_VALUE;
            long bestCost = Long.MAX_VALUE / MAX_WEIGHT;
            long bestWeight = 1;
            for (int i = 0; i < draws.length; i++) {
                long toBeat = bestCost * weights[i];
                // A cost is never below its draw, which spares nearly all logarithms.
                boolean mayBeCheaper = draws[i] * bestWeight < toBeat;
                if ((bestRank == idealRank && !mayBeCheaper) || hostUsed[hostOf[i]]) {
                    continue;
                }
                int crowd = rackUse[rackOf[i]];
                int reluctant = rank(crowd, 0) > bestRank ? NEVER : reluctance.applyAsInt(ids[i]);
                long rank = rank(crowd, reluctant);
                if (reluctant != NEVER && (rank < bestRank || (rank == bestRank && mayBeCheaper))) {
                    long cost = cost(draws[i]);
                    if (rank < bestRank || cost * bestWeight < toBeat) {
                        best = i;
                        bestRank = rank;
                        bestCost = cost;
                        bestWeight = weights[i];
                    }
                }
            }
            return best;
        }

        private static long rank(int crowd, int reluctance) {
            return (long) crowd << Integer.SIZE | reluctance;
        }
    }

    /** {@code -log2(1 - draw)}, with both numbers in fixed point. Each squaring yields one bit of the logarithm. */
    static long cost(int draw) {
        long remainder = ONE - draw;
        int wholeBits = Long.numberOfLeadingZeros(remainder) - Long.numberOfLeadingZeros(ONE);
        long mantissa = remainder << wholeBits;
        long fraction = 0;
        for (int bit = 0; bit < FRACTION_BITS; bit++) {
            mantissa = (mantissa * mantissa) >>> FRACTION_BITS;
            long overflow = mantissa >>> (FRACTION_BITS + 1);
            fraction = fraction << 1 | overflow;
            mantissa >>>= overflow;
        }
        return wholeBits * ONE - fraction;
    }
}
