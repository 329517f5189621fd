package io.cairn.cli.bench;

import io.cairn.cli.bench.Crew.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongFunction;

/** Stat of random files among very many, with many calls in flight from one thread. */
final class PipelinedWork {
    private static final int IN_FLIGHT = 256;
    private static final int FILES_PER_DIRECTORY = 1000;

    private final Scratch scratch;
    private final int files;
    private final Crew crew;
    private final List<String> directories = new ArrayList<>();

    PipelinedWork(Scratch scratch, int files, Crew crew) {
        this.scratch = scratch;
        this.files = files;
        this.crew = crew;
    }

    Result stat(Subject.Pipelined subject, Duration time) throws IOException {
        if (directories.isEmpty()) {
            while (directories.size() < Math.ceilDiv(files, FILES_PER_DIRECTORY)) {
                directories.add(scratch.newDirectory());
            }
            crew.run(1, Crew.NO_LIMIT, _ -> new Pipeline(files, turn -> subject.startCreate(path((int) turn))));
        }
        LongFunction<CompletableFuture<?>> stat =
                _ -> subject.startStat(path(ThreadLocalRandom.current().nextInt(files)));
        return crew.run(1, time, _ -> new Pipeline(Long.MAX_VALUE, stat));
    }

    private String path(int file) {
        return directories.get(file / FILES_PER_DIRECTORY) + file % FILES_PER_DIRECTORY;
    }

    /** Starts a call at each step, and waits for them all when it is closed. */
    private static final class Pipeline implements Worker {
        private final Queue<CompletableFuture<?>> inFlight = new ArrayDeque<>();
        private final long calls;
        private final LongFunction<CompletableFuture<?>> call;

        Pipeline(long calls, LongFunction<CompletableFuture<?>> call) {
            this.calls = calls;
            this.call = call;
        }

        @Override
        public long step(long turn) throws IOException {
            if (turn == calls) {
                return 0;
            }
            if (inFlight.size() == IN_FLIGHT) {
                await(inFlight.remove());
            }
            inFlight.add(call.apply(turn));
            return 1;
        }

        @Override
        public void close() throws IOException {
            await(CompletableFuture.allOf(inFlight.toArray(CompletableFuture<?>[]::new)));
        }

        private static void await(CompletableFuture<?> answer) throws IOException {
            try {
                answer.join();
            } catch (CompletionException e) {
                throw Crew.failureOf(e);
            }
        }
    }
}
