package io.cairn.storage.chain;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;

class RepairBudgetTest {
    @Test
    void aCopyThatYieldsSlowsDownAsClientsGetBusierButNeverStops() {
        assertThat(mebibytesPerSecond(Urgency.YIELDING, _ -> false)).isBetween(195, 205);
        assertThat(mebibytesPerSecond(Urgency.YIELDING, tick -> tick % 10 == 0)).isBetween(38, 45);
        assertThat(mebibytesPerSecond(Urgency.YIELDING, _ -> true)).isBetween(15, 20);
    }

    @Test
    void otherCopiesKeepTheWholeBandwidth() {
        assertThat(mebibytesPerSecond(Urgency.BACKGROUND, _ -> true)).isBetween(195, 205);
    }

    private static int mebibytesPerSecond(Urgency urgency, IntPredicate isBusy) {
        RepairBudget budget = new RepairBudget();
        int seconds = 100;
        int mebibytes = 0;
        for (int tick = 0; tick < seconds * Timing.DISK_TICKS_PER_SECOND; tick++) {
            if (isBusy.test(tick)) {
                budget.clientsAreActive();
            }
            budget.tick();
            for (; budget.allows(urgency); mebibytes += 4) {
                budget.spend(urgency, 4 << 20);
            }
        }
        return mebibytes / seconds;
    }
}
