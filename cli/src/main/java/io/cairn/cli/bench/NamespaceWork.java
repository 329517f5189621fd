package io.cairn.cli.bench;

import static io.cairn.cli.bench.Workbench.PREPARING_THREADS;

import io.cairn.cli.bench.Crew.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The workloads on names. Their files are empty, and all threads of a trial share one directory. */
final class NamespaceWork {
    private final Subject subject;
    private final Scratch scratch;
    private final Scale scale;
    private final Crew crew;
    private @Nullable String fullDirectory;

    NamespaceWork(Subject subject, Scratch scratch, Scale scale, Crew crew) {
        this.subject = subject;
        this.scratch = scratch;
        this.scale = scale;
        this.crew = crew;
    }

    Result create(int threads, Duration time) throws IOException {
        return fill(scratch.newDirectory(), Long.MAX_VALUE, threads, time);
    }

    /** Each thread moves a file of its own from one new name to the next. */
    Result rename(int threads, Duration time) throws IOException {
        String directory = scratch.newDirectory();
        fill(directory, threads, threads, Crew.NO_LIMIT);
        return crew.run(threads, time, thread -> new Worker() {
            private String path = directory + thread;

            @Override
            public long step(long turn) throws IOException {
                String next = directory + (threads + turn);
                subject.rename(path, next);
                path = next;
                return 1;
            }
        });
    }

    /** Deletes what the same threads created in twice the time, which may end the run early. */
    Result delete(int threads, Duration time) throws IOException {
        String directory = scratch.newDirectory();
        long files =
                fill(directory, Long.MAX_VALUE, threads, time.multipliedBy(2)).work();
        return crew.run(threads, time, _ -> turn -> {
            if (turn >= files) {
                return 0;
            }
            subject.delete(directory + turn);
            return 1;
        });
    }

    Result stat(int threads, Duration time) throws IOException {
        String directory = fullDirectory();
        return crew.run(threads, time, _ -> _ -> {
            String path = directory + ThreadLocalRandom.current().nextInt(scale.files());
            Scratch.expect(0, subject.stat(path), "bytes", path);
            return 1;
        });
    }

    Result list(int threads, Duration time) throws IOException {
        String directory = fullDirectory();
        return crew.run(threads, time, _ -> _ -> {
            Scratch.expect(scale.files(), subject.list(directory), "entries", directory);
            return scale.files();
        });
    }

    private String fullDirectory() throws IOException {
        if (fullDirectory == null) {
            fullDirectory = scratch.newDirectory();
            fill(fullDirectory, scale.files(), PREPARING_THREADS, Crew.NO_LIMIT);
        }
        return fullDirectory;
    }

    /** Creates files named 0, 1, 2 and so on, without a gap. */
    private Result fill(String directory, long files, int threads, Duration time) throws IOException {
        return crew.run(threads, time, _ -> turn -> {
            if (turn >= files) {
                return 0;
            }
            subject.create(directory + turn).close();
            return 1;
        });
    }
}
