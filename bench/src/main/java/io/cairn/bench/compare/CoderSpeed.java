package io.cairn.bench.compare;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.node.erasure.Coder;
import io.cairn.protocol.layout.Code;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.io.erasurecode.ErasureCoderOptions;
import org.apache.hadoop.io.erasurecode.rawcoder.RSRawDecoder;
import org.apache.hadoop.io.erasurecode.rawcoder.RSRawEncoder;

/**
 * A program that times one coder on one thread, with RS(6,3) and shards of 1 MiB. It prints the MiB of data a second that
 * it encodes, and that it decodes with three data shards lost.
 */
final class CoderSpeed {
    private static final int DATA = 6;
    private static final int PARITY = 3;
    private static final int SHARD_BYTES = 1 << 20;
    private static final Duration WARM_UP = Duration.ofSeconds(2);
    private static final int[] LOST = IntStream.range(0, PARITY).toArray();

    private interface Work {
        void run() throws IOException;
    }

    private CoderSpeed() {}

    /** Takes a system's name, and the length of a measurement. */
    static void main(String[] arguments) throws IOException {
        for (Work work : arguments[0].equals(CairnCluster.NAME) ? Ours.work() : Hadoops.work()) {
            mebibytesPerSecond(work, WARM_UP);
            System.out.println("speed " + mebibytesPerSecond(work, Duration.parse(arguments[1])));
        }
    }

    private static double mebibytesPerSecond(Work work, Duration time) throws IOException {
        long start = System.nanoTime();
        long rows = 0;
        do {
            work.run();
            rows++;
        } while (System.nanoTime() - start < time.toNanos());
        return rows * DATA * 1e9 / (System.nanoTime() - start);
    }

    private static byte[][] noise(int shards) {
        byte[][] bytes = new byte[shards][SHARD_BYTES];
        Arrays.stream(bytes).forEach(new Random(1)::nextBytes);
        return bytes;
    }

    /** Each coder has a class of its own, since only one is on the class path. A node's shards are off the heap. */
    private static final class Ours {
        static List<Work> work() {
            Code code = new Code(DATA, PARITY);
            List<ByteBuffer> shards = Arrays.stream(noise(code.width()))
                    .map(bytes ->
                            ByteBuffer.allocateDirect(SHARD_BYTES).put(bytes).flip())
                    .toList();
            int[] known = IntStream.range(PARITY, code.width()).toArray();
            return List.of(
                    () -> Coder.encoding(code).apply(shards.subList(0, DATA), shards.subList(DATA, code.width())),
                    () -> Coder.decoding(code, known, LOST)
                            .apply(shards.subList(PARITY, code.width()), shards.subList(0, PARITY)));
        }
    }

    /** Arrays are the faster of its two ways. */
    private static final class Hadoops {
        static List<Work> work() {
            ErasureCoderOptions options = new ErasureCoderOptions(DATA, PARITY);
            RSRawEncoder encoder = new RSRawEncoder(options);
            RSRawDecoder decoder = new RSRawDecoder(options);
            byte[][] data = noise(DATA);
            byte[][] outputs = noise(PARITY);
            byte[][] left = noise(DATA + PARITY);
            Arrays.fill(left, 0, PARITY, null);
            return List.of(() -> encoder.encode(data, outputs), () -> decoder.decode(left, LOST, outputs));
        }
    }
}
