package io.cairn.metadata.move;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.cairn.protocol.layout.NameHash;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChoiceTest {
    private final Random random = new Random(1);
    private long lastDirectory;

    @Test
    void wholeSubtreesGoWhereTheyComeNear() {
        Branch first = leaf(1000);
        Branch second = leaf(990);
        Choice choice = Choice.of(root(parent(first, second, leaf(980), leaf(970))), 1970);
        assertThat(choice.picks()).containsExactly(whole(first), whole(second));
    }

    @Test
    void aSubtreeThatIsTooHeavyIsLookedInto() {
        Branch wanted = leaf(300);
        assertThat(Choice.of(root(parent(parent(leaf(700), wanted))), 310).picks())
                .containsExactly(whole(wanted));
    }

    @Test
    void oneHotDirectoryIsSplitEvenlyDespiteNoise() {
        Branch hot = leaf(2000);
        List<Choice.Pick> picks = Choice.of(root(hot), 500).picks();
        assertThat(picks).extracting(Choice.Pick::directory).containsExactly(hot.directory());
        assertThat(picks.getFirst().slices()).hasSize(16);
    }

    @Test
    void aDirectoryOfManyLightSubtreesIsSplit() {
        Branch wide = parent(IntStream.range(0, 1000).mapToObj(_ -> leaf(2)).toArray(Branch[]::new));
        Choice choice = Choice.of(root(wide), 1000);
        assertThat(choice.weight()).isCloseTo(1000, within(150.0));
        assertThat(choice.picks()).extracting(Choice.Pick::directory).containsExactly(wide.directory());
    }

    @Test
    void oneHotFileIsNotPassedAround() {
        Branch directory = leaf(10);
        directory.add(7, 1000);
        assertThat(Choice.of(root(directory), 505).picks()).isEmpty();
    }

    @Test
    void aDirectoryThatIsMostlyListedIsNotSplit() {
        Branch directory = leaf(1000);
        directory.add(Branch.NO_SLICE, 1000);
        assertThat(Choice.of(root(directory), 1000).picks()).isEmpty();
    }

    @Test
    void aHugeSubtreeWithLittleLoadStaysIfSmallOnesWillDo() {
        for (long inodes = 100_000; inodes <= 1_000_000_000; inodes *= 10) {
            Branch huge = leaf(300, inodes);
            Branch hot = leaf(2700, 20_000);
            Choice choice = Choice.of(root(adopt(branch(true, inodes + 20_000), huge, hot)), 1000);
            assertThat(choice.picks()).extracting(Choice.Pick::directory).containsExactly(hot.directory());
            assertThat(choice.weight()).isCloseTo(1000, within(150.0));
        }
    }

    @Test
    void hugeSubtreesGoWholeIfThereIsNothingElse() {
        Branch first = leaf(1000, 100_000_000);
        Branch both = adopt(branch(true, 200_000_000), first, leaf(990, 100_000_000));
        assertThat(Choice.of(root(both), 995).picks()).containsExactly(whole(first));
    }

    @Test
    void anIdleShardShedsNothing() {
        assertThat(Choice.of(root(leaf(0)), 0).picks()).isEmpty();
    }

    @Test
    void anyTreeOfEvenlyUsedDirectoriesComesNearItsShare() {
        for (int round = 0; round < 200; round++) {
            Branch tree = randomTree(3);
            double wanted = tree.weight() * random.nextDouble(0.1, 0.75);
            Choice choice = Choice.of(root(tree), wanted);
            assertThat(choice.weight()).as("round %d", round).isCloseTo(wanted, within(wanted / 4));
            assertThat(choice.picks()).extracting(Choice.Pick::directory).doesNotHaveDuplicates();
        }
    }

    private Branch randomTree(int depth) {
        return depth == 0 || random.nextInt(4) == 0
                ? leaf(random.nextInt(500, 3000))
                : parent(IntStream.range(0, random.nextInt(1, 5))
                        .mapToObj(_ -> randomTree(depth - 1))
                        .toArray(Branch[]::new));
    }

    private static Choice.Pick whole(Branch branch) {
        return new Choice.Pick(branch.directory(), List.of());
    }

    private Branch leaf(int operations) {
        return leaf(operations, 1);
    }

    private Branch leaf(int operations, long inodes) {
        Branch branch = branch(true, inodes);
        IntStream.range(0, operations).forEach(_ -> branch.add(random.nextInt(NameHash.SLICES), 1));
        return branch;
    }

    private Branch parent(Branch... children) {
        return adopt(branch(true, 1), children);
    }

    private List<Branch> root(Branch child) {
        return List.of(adopt(branch(false, 1), child));
    }

    private Branch adopt(Branch parent, Branch... children) {
        for (Branch child : children) {
            parent.children().add(child);
            parent.add(random.nextInt(NameHash.SLICES), child.weight());
        }
        return parent;
    }

    private Branch branch(boolean isMovable, long inodes) {
        BitSet all = new BitSet();
        all.set(0, NameHash.SLICES);
        return new Branch(++lastDirectory, isMovable, inodes, all);
    }
}
