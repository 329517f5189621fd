package io.cairn.node.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Int64Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RotatingLogTest {
    @TempDir
    Path directory;

    @Test
    void theOldestFileIsDroppedAndTheRestIsReadInOrder() throws IOException {
        try (RotatingLog<Int64Value> log = open()) {
            for (int batch = 0; batch < 10; batch++) {
                append(log, LongStream.range(10L * batch, 10L * batch + 10).toArray());
            }

            assertThat(read(log)).isEqualTo(LongStream.range(70, 100).boxed().toList());
        }
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("test.0", "test.1", "test.2");
        assertThat(Files.getPosixFilePermissions(directory.resolve("test.0")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aTornRecordIsCutOffAndTheLogGoesOn() throws IOException {
        try (RotatingLog<Int64Value> log = open()) {
            append(log, 1, 2, 3);
            assertThat(read(log)).hasSize(3);
        }
        byte[] whole = Files.readAllBytes(directory.resolve("test.0"));
        Files.write(directory.resolve("test.0"), Arrays.copyOf(whole, whole.length - 1));

        try (RotatingLog<Int64Value> log = open()) {
            append(log, 4);
            assertThat(read(log)).containsExactly(1L, 2L, 4L);
        }
    }

    @Test
    void anUnknownFormatIsRefusedByNameAndLeftAlone() throws IOException {
        byte[] future = {0, 0, 0, 9, 1, 2, 3};
        Files.write(directory.resolve("test.0"), future);

        try (RotatingLog<Int64Value> log = open()) {
            append(log, 1);
            assertThatThrownBy(() -> read(log)).hasMessageContaining("test.0 has format 9");
        }
        assertThat(directory.resolve("test.0")).hasBinaryContent(future);
    }

    @Test
    void whileTheDiskHangsMessagesAreDroppedAndNobodyWaits() {
        CompletableFuture<List<Int64Value>> hang = new CompletableFuture<>();
        try (RotatingLog<Int64Value> log = open()) {
            log.append(hang::join);

            assertThat(IntStream.range(0, 1000)
                            .filter(_ -> log.append(List::of))
                            .count())
                    .isEqualTo(64);
            assertThat(log.scan(_ -> true, _ -> {})).isCompletedExceptionally();
            hang.complete(List.of());
        }
    }

    private RotatingLog<Int64Value> open() {
        return new RotatingLog<>(
                directory.resolve("test"),
                new RotatingLog.Shape(3, 150, false),
                Int64Value.parser(),
                Int64Value::getValue);
    }

    private static void append(RotatingLog<Int64Value> log, long... values) {
        log.append(() -> LongStream.of(values).mapToObj(Int64Value::of).toList());
    }

    private static List<Long> read(RotatingLog<Int64Value> log) {
        List<Long> values = new ArrayList<>();
        log.scan(_ -> true, value -> values.add(value.getValue())).join();
        return values;
    }
}
