package io.cairn.cli.bench;

import static io.cairn.cli.bench.Contents.BLOCK;
import static io.cairn.cli.bench.Contents.PAGE;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContentsTest {
    private final Contents contents = new Contents("/a");
    private final byte[] block = contents.stamp(Contents.newBuffer(BLOCK), BLOCK);

    @Test
    void aBlockVerifiesWholeAndPageByPage() {
        assertThatNoException().isThrownBy(() -> {
            contents.verify(block, BLOCK, BLOCK);
            for (int page = 0; page < BLOCK; page += PAGE) {
                contents.verify(Arrays.copyOfRange(block, page, page + PAGE), BLOCK + page, BLOCK);
            }
        });
    }

    @Test
    void bytesOfAnotherPlaceOrFileAreRefused() {
        assertThatIOException().isThrownBy(() -> contents.verify(block, 0, BLOCK));
        assertThatIOException().isThrownBy(() -> new Contents("/b").verify(block, BLOCK, BLOCK));
    }

    @Test
    void aPageOfZerosIsNamed() {
        Arrays.fill(block, 9 * PAGE, 10 * PAGE, (byte) 0);

        assertThatIOException()
                .isThrownBy(() -> contents.verify(block, BLOCK, BLOCK))
                .withMessageContaining("byte " + (BLOCK + 9 * PAGE) + " of /a");
    }

    @Test
    void oneWrongByteInASmallReadIsRefused() {
        byte[] page = Arrays.copyOf(block, PAGE);
        page[2000]++;

        assertThatIOException().isThrownBy(() -> contents.verify(page, BLOCK, BLOCK));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 9, Contents.PAGE - 1, 3 * Contents.PAGE + 100})
    void everyByteOfAShortLastPageCounts(int length) throws IOException {
        Contents file = new Contents("/short");
        byte[] bytes = Arrays.copyOf(file.stamp(Contents.newBuffer(Contents.BLOCK), Contents.BLOCK), length);
        file.verify(bytes, Contents.BLOCK, Contents.BLOCK);

        bytes[length - 1]++;

        assertThatThrownBy(() -> file.verify(bytes, Contents.BLOCK, Contents.BLOCK))
                .hasMessageContaining("/short");
    }
}
