package io.cairn.system.fault.history;

import static io.cairn.system.fault.history.Call.read;
import static io.cairn.system.fault.history.Call.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckerTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final Call FIRST = write(1, 0, 1);

    @Test
    void aReadThatOverlapsAWriteMaySeeEitherValue() {
        assertThat(check(FIRST, write(2, 10, 20), read(2, 11, 18), read(1, 12, 19)))
                .isEmpty();
    }

    @Test
    void aLostWriteIsCaught() {
        assertThat(check(FIRST, write(2, 10, 20), read(1, 30, 31))).contains("1 was there both before and after 2");
    }

    @Test
    void aStaleReadIsCaughtWhileTheWriteIsStillInFlight() {
        assertThat(check(FIRST, write(2, 10, 90), read(2, 20, 21), read(1, 30, 31)))
                .contains("stale read");
    }

    @Test
    void aWriteThatIsDoneTwiceIsCaught() {
        assertThat(check(FIRST, write(2, 10, 90), read(2, 20, 21), write(3, 30, 31), read(2, 95, 96)))
                .contains("2 was there both before and after 3");
    }

    @Test
    void aFailedWriteMayTakeEffectLateOrNeverButOnlyOnce() {
        Call failed = write(2, 10, Call.OPEN);
        assertThat(check(FIRST, failed, read(1, 50, 51))).isEmpty();
        assertThat(check(FIRST, failed, write(3, 30, 31), read(2, 50, 51))).isEmpty();
        assertThat(check(FIRST, failed, read(2, 20, 21), read(1, 50, 51))).isNotEmpty();
    }

    @Test
    void aValueFromTheFutureIsCaught() {
        assertThat(check(FIRST, read(2, 5, 6), write(2, 10, 20))).contains("before it was written");
    }

    @Test
    void aRaceWithTwoWinnersIsCaught() {
        assertThat(check(FIRST, write(2, 10, 20), write(2, 11, 21))).contains("2 times");
    }

    @Test
    void aChangeThatWasRefusedAndYetMadeIsCaughtAndItsCallsAreSaved(@TempDir Path folder) throws IOException {
        History history = new History();
        history.writeUnless(ErrorCode.ENOENT, "baton", 2, () -> {
            throw new CairnException(ErrorCode.ENOENT, "the retry found the name gone");
        });
        history.read("baton", () -> 2L);

        assertThat(history.check(folder)).singleElement().asString().contains("baton", "nobody wrote it");
        assertThat(folder.resolve("history-0.log")).content().contains("read 2");
    }

    @Test
    void flippedTornShortMisplacedAndZeroedBlocksAreCaught() {
        byte[] good = Block.of("here", 7, 4096);
        byte[] flipped = good.clone();
        flipped[4095] ^= 1;
        byte[] torn = good.clone();
        System.arraycopy(Block.of("here", 6, 4096), 2048, torn, 2048, 2048);

        assertThat(Block.valueOf("here", good)).isEqualTo(7);
        for (byte[] bad : List.of(
                flipped, torn, Arrays.copyOf(good, 2048), Block.of("there", 7, 4096), new byte[4096], new byte[0])) {
            assertThatThrownBy(() -> Block.valueOf("here", bad)).hasMessageContaining("wrong bytes");
        }
    }

    @Test
    void theVerdictIsThatOfASearchThroughAllOrders() {
        Random random = new Random(SEED);
        int linearizable = 0;
        for (int round = 0; round < 20_000; round++) {
            List<Call> calls = randomCalls(random);
            boolean expected = hasOrder(calls, -1);
            assertThat(Linearizability.check(calls).isEmpty())
                    .as("seed %d: %s", SEED, calls)
                    .isEqualTo(expected);
            linearizable += expected ? 1 : 0;
        }
        assertThat(linearizable).isBetween(2_000, 18_000);
    }

    @Test
    void forgettingWhatNoLongerBearsChangesNoLaterVerdict() {
        Random random = new Random(SEED);
        int forgotten = 0;
        for (int round = 0; round < 10_000; round++) {
            List<Call> all = randomCalls(random);
            all.add(write(8, random.nextInt(20), Call.OPEN));
            if (Linearizability.check(all).isEmpty()) {
                List<Call> kept = new ArrayList<>(Linearizability.stillRelevant(all));
                forgotten += all.size() - kept.size();
                Call later = read(random.nextBoolean() ? 8 : random.nextInt(4), 40, 41);
                all.add(later);
                kept.add(later);

                assertThat(Linearizability.check(kept).isEmpty())
                        .as("seed %d: %s", SEED, all)
                        .isEqualTo(Linearizability.check(all).isEmpty());
            }
        }
        assertThat(forgotten).isGreaterThan(1000);
    }

    private static List<Call> randomCalls(Random random) {
        List<Call> calls = new ArrayList<>();
        int values = random.nextInt(1, 5);
        for (int i = 0; i < 7; i++) {
            long start = random.nextInt(20);
            long end = start + random.nextInt(12);
            calls.add(i < values ? write(i, start, end) : read(random.nextInt(values), start, end));
        }
        return calls;
    }

    private static boolean hasOrder(List<Call> left, long value) {
        for (Call next : left) {
            List<Call> rest = new ArrayList<>(left);
            rest.remove(next);
            if (rest.stream().noneMatch(other -> other.end() < next.start())
                    && (next.isWrite() || next.value() == value)
                    && hasOrder(rest, next.value())) {
                return true;
            }
        }
        return left.isEmpty();
    }

    private static String check(Call... calls) {
        return Linearizability.check(List.of(calls)).orElse("");
    }
}
