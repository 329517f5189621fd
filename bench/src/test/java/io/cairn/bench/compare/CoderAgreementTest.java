package io.cairn.bench.compare;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.node.erasure.Coder;
import io.cairn.protocol.layout.Code;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.io.erasurecode.ErasureCoderOptions;
import org.apache.hadoop.io.erasurecode.rawcoder.RSRawDecoder;
import org.apache.hadoop.io.erasurecode.rawcoder.RSRawEncoder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hadoop's coder has the same code, with each element in a byte instead of in eight planes. */
class CoderAgreementTest {
    private static final int PLANE_BYTES = BLOCK_SIZE / Byte.SIZE;

    @ParameterizedTest
    @CsvSource({"2,1", "3,2", "4,2", "6,3", "10,4"})
    void bothCodersGiveTheSameShardsForEveryPatternOfLosses(int data, int parity) throws IOException {
        Code code = new Code(data, parity);
        ErasureCoderOptions options = new ErasureCoderOptions(data, parity);
        byte[][] theirs = new byte[code.width()][BLOCK_SIZE];
        Random random = new Random(code.pool());
        Arrays.stream(theirs, 0, data).forEach(random::nextBytes);
        new RSRawEncoder(options).encode(Arrays.copyOf(theirs, data), Arrays.copyOfRange(theirs, data, code.width()));
        List<ByteBuffer> ours = inPlanes(theirs);

        List<ByteBuffer> encoded = blocks(parity);
        Coder.encoding(code).apply(ours.subList(0, data), encoded);
        assertThat(encoded).isEqualTo(ours.subList(data, code.width()));

        RSRawDecoder decoder = new RSRawDecoder(options);
        for (int pattern : IntStream.range(1, 1 << code.width())
                .filter(bits -> Integer.bitCount(bits) <= parity)
                .toArray()) {
            int[] lost = IntStream.range(0, code.width())
                    .filter(position -> (pattern >> position & 1) != 0)
                    .toArray();
            int[] known = IntStream.range(0, code.width())
                    .filter(position -> (pattern >> position & 1) == 0)
                    .limit(data)
                    .toArray();
            byte[][] left = theirs.clone();
            Arrays.stream(lost).forEach(position -> left[position] = null);
            byte[][] expected = new byte[lost.length][BLOCK_SIZE];
            decoder.decode(left, lost, expected);
            List<ByteBuffer> decoded = blocks(lost.length);
            Coder.decoding(code, known, lost)
                    .apply(Arrays.stream(known).mapToObj(ours::get).toList(), decoded);
            assertThat(decoded).as("%s without %s", code, Arrays.toString(lost)).isEqualTo(inPlanes(expected));
        }
    }

    private static List<ByteBuffer> blocks(int count) {
        return IntStream.range(0, count)
                .mapToObj(_ -> ByteBuffer.allocate(BLOCK_SIZE))
                .toList();
    }

    private static List<ByteBuffer> inPlanes(byte[][] shards) {
        List<ByteBuffer> result = blocks(shards.length);
        for (int shard = 0; shard < shards.length; shard++) {
            byte[] planes = result.get(shard).array();
            for (int element = 0; element < BLOCK_SIZE; element++) {
                for (int bit = 0; bit < Byte.SIZE; bit++) {
                    planes[bit * PLANE_BYTES + element / Byte.SIZE] |=
                            (byte) ((shards[shard][element] >> bit & 1) << element % Byte.SIZE);
                }
            }
        }
        return result;
    }
}
