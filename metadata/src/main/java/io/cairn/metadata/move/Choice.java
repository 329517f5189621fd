package io.cairn.metadata.move;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Chooses what to shed: a few whole subtrees where those come near enough, since a split directory is dearer to list,
 * and else slices of a directory's names. Of those, it takes what is small for its weight.
 *
 * @param weight that of all the picks
 */
record Choice(List<Pick> picks, double weight) {
    private static final Choice NOTHING = new Choice(List.of(), 0);

    /** Missing the wanted weight by this share of it is near enough. */
    private static final double TOLERANCE = 0.15;

    private static final int MAX_SUBTREES = 32;
    private static final int MAX_DEPTH = 256;

    /** A directory is not split if more than this share of its weight would then have to ask every holder. */
    private static final double MAX_GATHERS = 0.1;

    /** Slices within so many times their mean differ only by chance. */
    private static final double CHANCE = 3;

    /** Inodes that may move for each unit of weight, in the order in which they are tried. */
    private static final List<Double> PRICES = List.of(60.0, 600.0, 6000.0, Double.POSITIVE_INFINITY);

    /** @param slices empty for the whole subtree */
    record Pick(long directory, List<Integer> slices) {}

    /** What comes nearest to the wanted weight. That is nothing, if all else would miss it by more than three quarters. */
    static Choice of(List<Branch> tops, double wanted) {
        Choice choice = NOTHING;
        for (double price : PRICES) {
            if (!choice.isNear(wanted)) {
                choice = nearer(choice, among(tops, wanted, price, 0), wanted);
            }
        }
        return choice.missOf(wanted) < 0.75 * wanted ? choice : NOTHING;
    }

    private static Choice among(List<Branch> branches, double wanted, double price, int depth) {
        Choice whole = NOTHING;
        List<Branch> left = new ArrayList<>();
        for (Branch branch : heaviestFirst(branches)) {
            boolean fits = whole.weight + branch.weight() <= wanted * (1 + TOLERANCE)
                    && branch.weight() < 2 * (wanted - whole.weight);
            if (fits && branch.isMovable() && branch.costsAtMost(price) && whole.picks.size() < MAX_SUBTREES) {
                whole = whole.and(all(branch));
            } else {
                left.add(branch);
            }
        }
        Choice best = whole;
        for (Branch branch : left.subList(0, Math.min(left.size(), MAX_SUBTREES))) {
            if (!best.isNear(wanted) && best.weight < wanted && depth < MAX_DEPTH && isWorthDividing(branch, wanted)) {
                best = nearer(best, best.and(partOf(branch, wanted - best.weight, price, depth)), wanted);
            }
        }
        return best;
    }

    private static boolean isWorthDividing(Branch branch, double wanted) {
        return branch.weight() > wanted * TOLERANCE;
    }

    private static Choice partOf(Branch branch, double wanted, double price, int depth) {
        Choice below = among(branch.children(), wanted, price, depth + 1);
        if (below.isNear(wanted) || !branch.costsAtMost(price)) {
            return below;
        }
        Choice part = nearer(below, slicesOf(branch, wanted), wanted);
        return branch.isMovable() ? nearer(part, all(branch), wanted) : part;
    }

    private static Choice slicesOf(Branch branch, double wanted) {
        List<Integer> own = branch.slices();
        double total = own.stream().mapToDouble(branch::weightOf).sum();
        if (total == 0 || total < branch.weight() * (1 - MAX_GATHERS)) {
            return NOTHING;
        }
        double mean = total / own.size();
        boolean isEven = own.stream().allMatch(slice -> branch.weightOf(slice) <= CHANCE * mean);
        List<Integer> slices = new ArrayList<>();
        double taken = 0;
        for (int slice : own.reversed()) {
            double weight = isEven ? mean : branch.weightOf(slice);
            if (weight > 0 && weight < 2 * (wanted - taken)) {
                slices.add(slice);
                taken += weight;
            }
        }
        return slices.isEmpty() ? NOTHING : new Choice(List.of(new Pick(branch.directory(), slices)), taken);
    }

    private static Choice all(Branch branch) {
        return new Choice(List.of(new Pick(branch.directory(), List.of())), branch.weight());
    }

    /** The first, unless the second is clearly better. */
    private static Choice nearer(Choice first, Choice second, double wanted) {
        return second.missOf(wanted) < first.missOf(wanted) - wanted * TOLERANCE / 2 ? second : first;
    }

    private static List<Branch> heaviestFirst(List<Branch> branches) {
        return branches.stream()
                .sorted(Comparator.comparingDouble(branch -> -branch.weight()))
                .toList();
    }

    private Choice and(Choice other) {
        List<Pick> both = new ArrayList<>(picks);
        both.addAll(other.picks);
        return new Choice(both, weight + other.weight);
    }

    private boolean isNear(double wanted) {
        return missOf(wanted) <= wanted * TOLERANCE;
    }

    private double missOf(double wanted) {
        return Math.abs(wanted - weight);
    }
}
