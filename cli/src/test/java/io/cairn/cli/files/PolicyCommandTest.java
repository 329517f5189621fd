package io.cairn.cli.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cairn.client.DirectoryPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyCommandTest {
    @ParameterizedTest
    @CsvSource({"'1M,8', 1048576, 8", "'64kib, 256', 65536, 256", "'1M,1', 0, 1", "None, 0, 1"})
    void aStripeIsAUnitAndACount(String text, int unit, int count) {
        assertThat(PolicyCommand.withStripe(DirectoryPolicy.NONE, text).stripe())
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
                .isThrownBy(() -> PolicyCommand.withStripe(DirectoryPolicy.NONE, text))
                .withMessageContaining(message);
    }
}
