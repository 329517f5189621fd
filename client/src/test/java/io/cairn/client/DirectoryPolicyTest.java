package io.cairn.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

class DirectoryPolicyTest {
    @Test
    void aPolicyHasOnlyThePartsThatWereGiven() {
        DirectoryPolicy striped = DirectoryPolicy.NONE.withStripe(1 << 20, 8);

        assertThat(striped.stripe()).hasValue(new DirectoryPolicy.Stripe(1 << 20, 8));
        assertThat(striped.objectSize()).isEmpty();
        assertThat(DirectoryPolicy.NONE.withObjectSize(4 << 20).stripe()).isEmpty();
    }

    @Test
    void aStripeOfOneObjectIsNoStripingWhateverItsUnit() {
        assertThat(DirectoryPolicy.NONE.withStripe(1 << 20, 1))
                .isEqualTo(DirectoryPolicy.NONE.withoutStriping())
                .isNotEqualTo(DirectoryPolicy.NONE);
    }

    @Test
    void aSizeThatWouldWrapRoundToAValidOneIsRefused() {
        long wrapping = (1L << 32) + (1 << 20);

        assertThatIllegalArgumentException().isThrownBy(() -> DirectoryPolicy.NONE.withObjectSize(wrapping));
        assertThatIllegalArgumentException().isThrownBy(() -> DirectoryPolicy.NONE.withStripe(wrapping, 2));
    }
}
