package io.cairn.cli.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cairn.client.DirectoryPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyOptionsTest {
    @ParameterizedTest
    @CsvSource({"'1M,8', 1048576, 8", "'64kib, 256', 65536, 256", "'1M,1', 0, 1", "None, 0, 1"})
    void aStripeIsAUnitAndACount(String text, int unit, int count) {
        assertThat(PolicyOptions.withStripe(DirectoryPolicy.NONE, text).stripe())
                .hasValue(new DirectoryPolicy.Stripe(unit, count));
    }

    @ParameterizedTest
    @CsvSource({
        "1M, is not a stripe",
        "'1M,0', is not a stripe",
        "'1M,99999999999', is not a stripe",
        "'big,2', is not a size",
        "'8,64', must be a multiple of 64 KiB",
        "'1M,257', from 1 to 256"
    })
    void anyOtherIsRefusedWithWhatIsExpected(String text, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PolicyOptions.withStripe(DirectoryPolicy.NONE, text))
                .withMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"2, 2", "012, 12", "None, 0"})
    void aPinIsAShardsNumber(String text, int shard) {
        DirectoryPolicy pinned = PolicyOptions.withPin(DirectoryPolicy.NONE, text);

        assertThat(pinned.pin().orElse(0)).isEqualTo(shard);
        assertThat(pinned).isNotEqualTo(DirectoryPolicy.NONE);
    }

    @ParameterizedTest
    @CsvSource({"0", "-1", "node2", "99999999999", "''"})
    void anyOtherPinIsRefused(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PolicyOptions.withPin(DirectoryPolicy.NONE, text))
                .withMessageContaining("is not a shard");
    }

    @ParameterizedTest
    @CsvSource({"4+2, 4+2", "10 + 4, 10+4", "NONE,"})
    void aCodeIsItsDataAndParityShards(String text, String code) {
        assertThat(PolicyOptions.withErasure(DirectoryPolicy.NONE, text)
                        .erasure()
                        .map(String::valueOf)
                        .orElse(null))
                .isEqualTo(code);
    }

    @ParameterizedTest
    @CsvSource({
        "4, is not a code",
        "'4,2', is not a code",
        "4+99999999999, is not a code",
        "4+0, cannot be 4+0",
        "2+4, cannot be 2+4",
        "260+2, cannot be 260+2"
    })
    void anyOtherCodeIsRefused(String text, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PolicyOptions.withErasure(DirectoryPolicy.NONE, text))
                .withMessageContaining(message);
    }
}
