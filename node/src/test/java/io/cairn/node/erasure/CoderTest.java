package io.cairn.node.erasure;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.layout.Code;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoderTest {
    @ParameterizedTest
    @CsvSource({"2,1", "2,2", "4,2", "6,3", "10,4", "16,2"})
    void everyPatternOfLostShardsDecodes(int data, int parity) {
        Code code = new Code(data, parity);
        List<ByteBuffer> shards = encoded(code, 1);
        for (int pattern = 1; pattern < 1 << code.width(); pattern++) {
            if (Integer.bitCount(pattern) <= parity) {
                assertDecodes(code, shards, pattern);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"2", "4", "5", "17", "67"})
    void eachBlockIsCodedByItselfHoweverManyThereAre(int blocks) {
        Code code = new Code(4, 2);
        List<ByteBuffer> shards = encoded(code, blocks);
        assertDecodes(code, shards, 0b10010);
        for (int block = 0; block < blocks; block++) {
            int start = block * BLOCK_SIZE;
            assertDecodes(
                    code,
                    shards.stream().map(shard -> shard.slice(start, BLOCK_SIZE)).toList(),
                    0b1001);
        }
    }

    private static void assertDecodes(Code code, List<ByteBuffer> shards, int pattern) {
        int[] lost = IntStream.range(0, code.width())
                .filter(position -> (pattern >> position & 1) != 0)
                .toArray();
        int[] known = IntStream.range(0, code.width())
                .filter(position -> (pattern >> position & 1) == 0)
                .limit(code.data())
                .toArray();
        List<ByteBuffer> decoded = Arrays.stream(lost)
                .mapToObj(_ -> ByteBuffer.allocate(shards.getFirst().remaining()))
                .toList();
        Coder.decoding(code, known, lost)
                .apply(Arrays.stream(known).mapToObj(shards::get).toList(), decoded);
        assertThat(decoded)
                .as("%s without %s", code, Arrays.toString(lost))
                .isEqualTo(Arrays.stream(lost).mapToObj(shards::get).toList());
    }

    private static List<ByteBuffer> encoded(Code code, int blocks) {
        Random random = new Random(code.pool());
        List<ByteBuffer> shards = IntStream.range(0, code.width())
                .mapToObj(_ -> {
                    byte[] bytes = new byte[blocks * BLOCK_SIZE];
                    random.nextBytes(bytes);
                    return ByteBuffer.wrap(bytes);
                })
                .toList();

        Coder.encoding(code).apply(shards.subList(0, code.data()), shards.subList(code.data(), code.width()));
        return shards;
    }
}
