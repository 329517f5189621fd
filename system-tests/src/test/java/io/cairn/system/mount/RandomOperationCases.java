package io.cairn.system.mount;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

abstract class RandomOperationCases extends Cases {
    private static final long SEED = Long.getLong("cairn.seed", 1);
    private static final int OPERATIONS = Integer.getInteger("cairn.operations", 1200);

    RandomOperationCases(TwoMounts site) {
        super(site);
    }

    @Test
    void randomOperationsThatAlternateBetweenMountsAgreeWithALocalDirectory(@TempDir Path local) throws IOException {
        Random random = new Random(SEED);
        RandomOperations operations = new RandomOperations(random);
        Set<String> succeeded = new HashSet<>();
        try (RandomOperations.Place first = new RandomOperations.Place(a);
                RandomOperations.Place second = new RandomOperations.Place(b);
                RandomOperations.Place firstModel = new RandomOperations.Place(local);
                RandomOperations.Place secondModel = new RandomOperations.Place(local)) {
            for (int step = 0; step < OPERATIONS; step++) {
                RandomOperations.Operation operation = operations.next();
                boolean onFirst = random.nextBoolean();
                Object expected = operation.outcomeOn(onFirst ? firstModel : secondModel);
                assertThat(operation.outcomeOn(onFirst ? first : second))
                        .as("seed %d, step %d, mount %s: %s", SEED, step, onFirst ? "a" : "b", operation)
                        .isEqualTo(expected);
                if (!(expected instanceof RandomOperations.Refusal)) {
                    succeeded.add(operation.kind());
                }
            }
            assertThat(List.of(first.describeTree(), second.describeTree())).containsOnly(firstModel.describeTree());
        }
        assertThat(succeeded).hasSize(RandomOperations.KINDS);
    }
}
