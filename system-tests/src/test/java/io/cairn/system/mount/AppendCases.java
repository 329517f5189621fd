package io.cairn.system.mount;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

abstract class AppendCases extends Cases {
    AppendCases(TwoMounts site) {
        super(site);
    }

    @Test
    void linesAddedInTurnAreThereOnceAndInOrder() throws Exception {
        sh("""
                for i in $(seq 1 2 40); do echo $i >> $A/log; echo $((i + 1)) >> $B/log; done
                seq 40 | cmp - $A/log
                seq 40 | cmp - $B/log
                """);
    }

    @Test
    void theCommandAppendsWithoutPadding() throws Exception {
        assertThat(sh("echo 0123456789 > $A/f; echo abcdefghij | cairn append $P/f; stat -c %s $B/f; cat $A/f"))
                .isEqualTo("22\n0123456789\nabcdefghij\n");
    }

    @Test
    void appendsFromBothMountsAtOnceStayWhole() throws Exception {
        onBoth((mount, side) -> {
            try (OutputStream log = Files.newOutputStream(mount.resolve("log"), CREATE, APPEND)) {
                for (int i = 0; i < 100; i++) {
                    log.write((record(side, i) + "\n").getBytes(UTF_8));
                }
            }
        });
        List<String> lines = Files.readAllLines(a.resolve("log"));
        assertThat(lines).hasSize(200);
        for (int side : List.of(0, 1)) {
            assertThat(lines.stream().filter(line -> line.startsWith(side + " ")))
                    .containsExactlyElementsOf(IntStream.range(0, 100)
                            .mapToObj(i -> record(side, i))
                            .toList());
        }
    }

    @Test
    void aFollowerHasEachRecordAsSoonAsItsAppendReturns() throws Exception {
        try (OutputStream log = Files.newOutputStream(a.resolve("log"), CREATE, APPEND);
                InputStream follower = Files.newInputStream(b.resolve("log"))) {
            for (int i = 0; i < 50; i++) {
                byte[] record = record(0, i).getBytes(UTF_8);
                log.write(record);
                assertThat(follower.readAllBytes()).isEqualTo(record);
            }
        }
    }

    @Test
    void aFollowerThatRacesTheWriterReadsATruePrefix() throws Exception {
        byte[] whole = new byte[200 * 1500];
        new Random(1).nextBytes(whole);
        Files.createFile(a.resolve("log"));
        Files.size(b.resolve("log"));
        onBoth((mount, side) -> {
            try (FileChannel log = FileChannel.open(mount.resolve("log"), side == 0 ? APPEND : READ)) {
                for (int position = 0; position < whole.length; ) {
                    if (side == 0) {
                        position += log.write(ByteBuffer.wrap(whole, position, 1500));
                    } else {
                        byte[] seen = read(log, position, 8192);
                        assertThat(seen).isEqualTo(Arrays.copyOfRange(whole, position, position + seen.length));
                        position += seen.length;
                    }
                }
            }
        });
    }

    private static String record(int side, int number) {
        return side + " " + number + " " + "x".repeat(number * 53);
    }
}
