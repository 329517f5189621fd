package io.cairn.protocol.map;

import io.cairn.protocol.layout.StableHash;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Picks the disks that a placement group should be on. As in CRUSH's straw2, each disk draws an exponentially
 * distributed cost from the group's id and its own, divided by its weight, and the cheapest wins. A disk's cost does not
 * depend on the other disks, so a change moves only what it must. All arithmetic is on integers, which every machine
 * computes alike.
 */
public final class Crush {
    /** Keeps a cost times a weight within a long. */
    private static final long MAX_WEIGHT = 1 << 24;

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
                .filter(disk -> !disk.getOut() && disk.getWeight() != 0)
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
            weights[i] = Math.min(Integer.toUnsignedLong(disk.getWeight()), MAX_WEIGHT);
            hostOf[i] = hosts.computeIfAbsent(node.getName(), name -> hosts.size());
            rackOf[i] = racks.computeIfAbsent(node.getRack(), name -> racks.size());
        }
        hostCount = hosts.size();
        rackCount = racks.size();
    }

    /**
     * The ids of a group's disks, best first. No two share a host, so there are fewer than asked for if hosts are too
     * few. A rack gets a second replica only when every rack with a free host has one.
     */
    public List<Long> place(long group, int replicas) {
        int[] draws = new int[ids.length];
        for (int i = 0; i < draws.length; i++) {
            draws[i] = (int) (StableHash.of(group, ids[i]) >>> (Long.SIZE - FRACTION_BITS));
        }
        List<Long> chosen = new ArrayList<>(replicas);
        boolean[] hostUsed = new boolean[hostCount];
        int[] rackUse = new int[rackCount];
        int rackLimit = 1;
        while (chosen.size() < Math.min(replicas, hostCount)) {
            int disk = cheapest(draws, hostUsed, rackUse, rackLimit);
            if (disk < 0) {
                rackLimit++;
            } else {
                chosen.add(ids[disk]);
                hostUsed[hostOf[disk]] = true;
                rackUse[rackOf[disk]]++;
            }
        }
        return chosen;
    }

    private int cheapest(int[] draws, boolean[] hostUsed, int[] rackUse, int rackLimit) {
        int best = -1;
        long bestCost = Long.MAX_VALUE / MAX_WEIGHT;
        long bestWeight = 1;
        for (int i = 0; i < draws.length; i++) {
            long toBeat = bestCost * weights[i];
            // A cost is never below its draw, which spares nearly all logarithms.
            if (draws[i] * bestWeight < toBeat && !hostUsed[hostOf[i]] && rackUse[rackOf[i]] < rackLimit) {
                long cost = cost(draws[i]);
                if (cost * bestWeight < toBeat) {
                    best = i;
                    bestCost = cost;
                    bestWeight = weights[i];
                }
            }
        }
        return best;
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
