package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Key;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.HeldLock;
import io.cairn.protocol.wire.Lock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocksTest {
    private static final int BYTES = 12;
    private static final List<String> OWNERS = List.of("alice> %s owner: 1", "alice> %s owner: 2", "bob> %s owner: 1");

    /** The model is a mode for each owner and byte. The last byte stands for all up to the greatest offset. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void rangesSplitAndMergeAsAModelOfFcntlDoes(long seed) {
        Random random = new Random(seed);
        Scenario scenario = Scenario.shared("");
        Lock.Mode[][] model = new Lock.Mode[OWNERS.size()][BYTES];
        Arrays.stream(model).forEach(modes -> Arrays.fill(modes, Lock.Mode.UNLOCKED));
        for (int step = 0; step < 500; step++) {
            int owner = random.nextInt(OWNERS.size());
            int start = random.nextInt(BYTES);
            int last = random.nextInt(start, BYTES);
            Lock.Mode mode = Lock.Mode.forNumber(random.nextInt(3));
            boolean refused = IntStream.range(0, OWNERS.size())
                    .filter(other -> other != owner)
                    .anyMatch(other ->
                            Arrays.stream(model[other], start, last + 1).anyMatch(held -> clash(held, mode)));
            String command = "lock $/f %s start: %d last: %d".formatted(mode, start, offset(last));

            scenario.run(OWNERS.get(owner).formatted(command) + (refused ? " => EAGAIN" : ""));

            if (!refused) {
                Arrays.fill(model[owner], start, last + 1, mode);
            }
            assertThat(stored(scenario))
                    .as("seed %d, step %d", seed, step)
                    .containsExactlyInAnyOrderElementsOf(runs(model));
        }
    }

    private static boolean clash(Lock.Mode first, Lock.Mode second) {
        return first != Lock.Mode.UNLOCKED
                && second != Lock.Mode.UNLOCKED
                && (first == Lock.Mode.EXCLUSIVE || second == Lock.Mode.EXCLUSIVE);
    }

    private static long offset(int last) {
        return last == BYTES - 1 ? Long.MAX_VALUE : last;
    }

    private static List<String> runs(Lock.Mode[][] model) {
        List<String> runs = new ArrayList<>();
        for (Lock.Mode[] modes : model) {
            int start = 0;
            for (int last = 0; last < BYTES; last++) {
                if (last == BYTES - 1 || modes[last + 1] != modes[start]) {
                    if (modes[start] != Lock.Mode.UNLOCKED) {
                        runs.add(modes[start] + " " + start + "-" + offset(last));
                    }
                    start = last + 1;
                }
            }
        }
        return runs;
    }

    private static List<String> stored(Scenario scenario) {
        return scenario.shard.group.staleReader().scan(Tables.LOCKS, Key.EMPTY, null, 1).stream()
                .flatMap(row -> row.value().getLocksList().stream())
                .map(HeldLock::getLock)
                .map(lock -> lock.getMode() + " " + lock.getStart() + "-" + lock.getLast())
                .toList();
    }

    @Test
    void locksMeetAcrossSessionsAndLeadersButNotAcrossKinds() {
        Scenario.shared("""
                alice> lock $/f EXCLUSIVE start: 10 last: 19 pid: 7
                crash
                wait 0.1
                bob> lock $/f SHARED start: 19 last: 30             => EAGAIN
                bob> test-lock $/f SHARED last: 99                  => lock=10-19 pid=0
                alice> test-lock $/f SHARED last: 99                => lock=none
                alice> test-lock $/f SHARED last: 99 owner: 2       => lock=10-19 pid=7
                bob> lock $/f EXCLUSIVE flock: true
                alice> lock $/f SHARED flock: true start: 5 last: 5 => EAGAIN
                bob> lock $/f SHARED start: 2 last: 1               => EINVAL
                bob> lock $/f SHARED last: 9223372036854775808      => EINVAL
                bob> lock 999 SHARED                                => ESTALE
                create /private mode: 0600
                bob> lock $/private SHARED                          => EACCES
                """);
    }

    @Test
    void aWaiterGetsTheLockAsItIsFreedOrGivesUpAfterHalfASecond() {
        Scenario scenario = Scenario.shared("""
                alice> lock $/d EXCLUSIVE flock: true
                bob> await-lock $/d SHARED flock: true => waits
                wait 0.5
                then                                   => EAGAIN
                bob> await-lock $/d SHARED flock: true => waits
                alice> lock $/d UNLOCKED flock: true
                then                                   => ok
                rmdir /d
                bob> lock $/d UNLOCKED flock: true
                """);

        assertThat(List.of(Tables.LOCKS, Tables.HELD)).allMatch(table -> scenario.shard.rows(table) == 0);
    }

    @Test
    void aFrozenHoldersLockPassesOnOnlyOnceItsWritesAreShutOut() {
        Scenario.shared("""
                alice> lock $/f EXCLUSIVE
                alice> acquire $/f WRITE
                alice> freeze
                wait 9
                bob> lock $/f EXCLUSIVE                     => EAGAIN
                wait 1
                bob> lock $/f EXCLUSIVE                     => waits
                alice> commit_writes { inode: $/f size: 1 } => FORGOTTEN
                node> finish_recovery { inode: $/f era: 1 }
                then                                        => ok
                """);
    }
}
