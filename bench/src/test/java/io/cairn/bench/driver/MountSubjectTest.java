package io.cairn.bench.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.cli.bench.Crew;
import io.cairn.cli.bench.Scale;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.bench.Workbench;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MountSubjectTest {
    @TempDir
    Path root;

    private final List<String> happenings = new ArrayList<>();

    @Test
    void theCachesAreDroppedBeforeEachTimedReadAndNeverDuringIt() throws IOException {
        measure("read", "random-read:16");

        assertThat(String.join(" ", happenings)).isEqualTo("clock clock drop drop clock clock drop drop clock clock");
    }

    @Test
    void appendsAreVerifiedAfterTheCachesAreDropped() throws IOException {
        measure("append:1");

        assertThat(happenings).containsExactly("clock", "clock", "drop", "drop");
    }

    /** The crew reads its clock at the start and the end of each run; the first run of a read writes the file. */
    private void measure(String... trials) throws IOException {
        MountSubject subject = new MountSubject(root, () -> happenings.add("drop"));
        subject.createDirectory("/work");
        try (Crew crew = new Crew(() -> {
            happenings.add("clock");
            return Duration.ZERO;
        })) {
            Workbench workbench = new Workbench(subject, "/work", new Scale(2 << 20, 1, 1, Crew.NO_LIMIT), crew);
            for (Trial trial : Trial.select(List.of(trials))) {
                subject.beginTrial();
                workbench.measure(trial, Duration.ZERO);
            }
        }
    }
}
