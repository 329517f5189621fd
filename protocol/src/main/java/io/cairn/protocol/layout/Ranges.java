package io.cairn.protocol.layout;

import io.cairn.protocol.wire.Range;
import java.util.ArrayList;
import java.util.List;

/** Sets of numbers, kept as sorted ranges that neither touch nor overlap. */
public final class Ranges {
    private Ranges() {}

    public static Range of(long start, long end) {
        return Range.newBuilder().setStart(start).setEnd(end).build();
    }

    public static boolean contains(List<Range> set, long number) {
        return covers(set, number, number + 1);
    }

    /** Whether the set has every number from {@code start} up to {@code end}. */
    public static boolean covers(List<Range> set, long start, long end) {
        for (Range range : set) {
            if (range.getStart() <= start && end <= range.getEnd()) {
                return true;
            }
        }
        return start >= end;
    }

    public static List<Range> plus(List<Range> set, Range added) {
        long start = added.getStart();
        long end = added.getEnd();
        if (start >= end) {
            return set;
        }
        List<Range> result = new ArrayList<>();
        int next = 0;
        while (next < set.size() && set.get(next).getEnd() < start) {
            result.add(set.get(next++));
        }
        for (; next < set.size() && set.get(next).getStart() <= end; next++) {
            start = Math.min(start, set.get(next).getStart());
            end = Math.max(end, set.get(next).getEnd());
        }
        result.add(of(start, end));
        result.addAll(set.subList(next, set.size()));
        return result;
    }

    public static List<Range> minus(List<Range> set, Range removed) {
        if (removed.getStart() >= removed.getEnd()) {
            return set;
        }
        List<Range> result = new ArrayList<>();
        for (Range range : set) {
            if (range.getStart() < removed.getStart()) {
                result.add(of(range.getStart(), Math.min(range.getEnd(), removed.getStart())));
            }
            if (range.getEnd() > removed.getEnd()) {
                result.add(of(Math.max(range.getStart(), removed.getEnd()), range.getEnd()));
            }
        }
        return result;
    }
}
