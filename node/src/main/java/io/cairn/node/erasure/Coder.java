package io.cairn.node.erasure;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import io.cairn.protocol.layout.Code;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Computes some shards of a Reed-Solomon code from others. The code is systematic, and parity shard {@code i} takes
 * {@code 1 / (i xor j)} times data shard {@code j}: a Cauchy matrix. Immutable.
 *
 * <p>A block of 4 KiB is 4,096 elements of the field, in eight <em>planes</em> of 512 bytes: plane {@code b} has bit
 * {@code b} of each. Multiplying by a constant then only combines whole planes by exclusive or, in loops over arrays that
 * the JVM's compiler turns into vector instructions on any processor.
 */
public final class Coder {
    private static final int PLANES = Byte.SIZE;
    private static final int PLANE_WORDS = BLOCK_SIZE / PLANES / Long.BYTES;

    /** The same plane of so many blocks is one array: long enough for the loops, and short enough for the cache. */
    private static final int BLOCKS_AT_ONCE = 4;

    /** How many planes one loop adds to a sum. */
    private static final int TERMS = 7;

    private final int inputPlanes;

    /** For each plane of each output, the planes that it is the sum of. The one past the inputs' last is all zeros. */
    private final int[][] sums;

    private Coder(int[][] matrix) {
        inputPlanes = matrix[0].length * PLANES;
        sums = new int[matrix.length * PLANES][];
        Arrays.setAll(sums, plane -> termsOf(matrix[plane / PLANES], plane % PLANES));
    }

    /** From the data shards to the parity shards. */
    public static Coder encoding(Code code) {
        return new Coder(rowsOf(code, IntStream.range(code.data(), code.width()).toArray()));
    }

    /** From the shards at as many different positions as the code has data shards, to those at any positions. */
    public static Coder decoding(Code code, int[] known, int... wanted) {
        int[][] toData = Field.inverse(rowsOf(code, known));
        int[][] fromData = rowsOf(code, wanted);
        int[][] matrix = new int[wanted.length][code.data()];
        for (int row = 0; row < wanted.length; row++) {
            for (int data = 0; data < code.data(); data++) {
                Field.addTimes(matrix[row], fromData[row][data], toData[data]);
            }
        }
        return new Coder(matrix);
    }

    /** Fills the outputs. All buffers have the same whole number of blocks remaining, and keep their positions. */
    public void apply(List<ByteBuffer> inputs, List<ByteBuffer> outputs) {
        LongBuffer[] from = wordsOf(inputs);
        LongBuffer[] to = wordsOf(outputs);
        int blocks = inputs.getFirst().remaining() / BLOCK_SIZE;
        int words = Math.min(blocks, BLOCKS_AT_ONCE) * PLANE_WORDS;
        long[][] planes = new long[inputPlanes + 1][words];
        long[] sum = new long[words];
        for (int first = 0; first < blocks; first += BLOCKS_AT_ONCE) {
            int count = Math.min(BLOCKS_AT_ONCE, blocks - first);
            for (int input = 0; input < from.length; input++) {
                load(from[input], first, count, planes, input * PLANES);
            }
            for (int plane = 0; plane < sums.length; plane++) {
                addUp(planes, sums[plane], sum);
                for (int block = 0; block < count; block++) {
                    to[plane / PLANES].put(
                            placeOf(first + block, plane % PLANES), sum, block * PLANE_WORDS, PLANE_WORDS);
                }
            }
        }
    }

    private static void load(LongBuffer shard, int firstBlock, int blocks, long[][] planes, int firstPlane) {
        for (int block = 0; block < blocks; block++) {
            for (int plane = 0; plane < PLANES; plane++) {
                shard.get(
                        placeOf(firstBlock + block, plane),
                        planes[firstPlane + plane],
                        block * PLANE_WORDS,
                        PLANE_WORDS);
            }
        }
    }

    private static int placeOf(int block, int plane) {
        return (block * PLANES + plane) * PLANE_WORDS;
    }

    private static void addUp(long[][] planes, int[] terms, long[] sum) {
        for (int next = 1; next < terms.length; next += TERMS) {
            add(next == 1 ? planes[terms[0]] : sum, planes, terms, next, sum);
        }
    }

    private static void add(long[] start, long[][] planes, int[] terms, int first, long[] sum) {
        long[] a = planes[terms[first]];
        long[] b = planes[terms[first + 1]];
        long[] c = planes[terms[first + 2]];
        long[] d = planes[terms[first + 3]];
        long[] e = planes[terms[first + 4]];
        long[] f = planes[terms[first + 5]];
        long[] g = planes[terms[first + 6]];
        for (int i = 0; i < sum.length; i++) {
            sum[i] = start[i] ^ a[i] ^ b[i] ^ c[i] ^ d[i] ^ e[i] ^ f[i] ^ g[i];
        }
    }

    /** Bit {@code b} of an input counts toward a bit of the output if its factor times {@code 2^b} has that bit. */
    private int[] termsOf(int[] factors, int bit) {
        int[] terms = IntStream.range(0, inputPlanes)
                .filter(plane -> (Field.times(factors[plane / PLANES], 1 << plane % PLANES) >> bit & 1) != 0)
                .toArray();
        int[] padded = Arrays.copyOf(terms, 1 + Math.max(1, Math.ceilDiv(terms.length - 1, TERMS)) * TERMS);
        Arrays.fill(padded, terms.length, padded.length, inputPlanes);
        return padded;
    }

    /** What the shard at each position takes of each data shard. */
    private static int[][] rowsOf(Code code, int[] positions) {
        int[][] rows = new int[positions.length][code.data()];
        for (int row = 0; row < rows.length; row++) {
            int position = positions[row];
            Arrays.setAll(
                    rows[row],
                    data -> position >= code.data() ? Field.inverse(position ^ data) : position == data ? 1 : 0);
        }
        return rows;
    }

    private static LongBuffer[] wordsOf(List<ByteBuffer> buffers) {
        return buffers.stream()
                .map(buffer -> buffer.slice().order(ByteOrder.nativeOrder()).asLongBuffer())
                .toArray(LongBuffer[]::new);
    }
}
