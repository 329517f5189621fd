package io.cairn.cli.console;

import io.cairn.cli.os.ThisProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** A progress bar on standard error, if that is a terminal and the work takes a while. Any thread may report to it. */
public final class Progress implements AutoCloseable {
    private static final Duration FIRST_DELAY = Duration.ofMillis(400);
    private static final Duration PERIOD = Duration.ofMillis(150);
    private static final int BAR_WIDTH = 20;

    /** Finds out how many bytes there are to move. */
    @FunctionalInterface
    public interface Survey {
        long totalBytes() throws IOException;
    }

    private final Console console;
    private final long startedAt = System.nanoTime();
    private final LongAdder bytes = new LongAdder();
    private final LongAdder files = new LongAdder();
    private volatile long total;
    private volatile boolean closed;

    /** The survey runs beside the work, and only if the bar is shown. */
    public Progress(Console console, Survey survey) {
        this.console = console;
        if (ThisProcess.isTerminal(2)) {
            Thread.ofPlatform().daemon().start(() -> show(survey));
        }
    }

    public void addBytes(long count) {
        bytes.add(count);
    }

    /** For work that is done elsewhere, and whose total may grow. One thread at a time. */
    public void update(long doneBytes, long totalBytes) {
        bytes.add(doneBytes - bytes.sum());
        total = totalBytes;
    }

    public void addFile() {
        files.increment();
    }

    @Override
    public synchronized void close() {
        closed = true;
        console.showProgress("");
    }

    /** A total of 0 stands for one that is not known. */
    static String line(long done, long total, long files, Duration elapsed) {
        String rate = Units.size((long) (done * 1e9 / elapsed.toNanos())) + "/s";
        String counts = rate + (files > 0 ? "  " + Units.count(files, "file") : "");
        if (total == 0) {
            return Units.size(done) + "  " + counts;
        }
        double share = Math.min(1, (double) done / total);
        int filled = (int) (share * BAR_WIDTH);
        return "[%s%s] %3s%%  %s of %s  %s"
                .formatted(
                        "#".repeat(filled),
                        "-".repeat(BAR_WIDTH - filled),
                        (int) (share * 100),
                        Units.size(done),
                        Units.size(total),
                        counts);
    }

    private void show(Survey survey) {
        LockSupport.parkNanos(FIRST_DELAY.toNanos());
        Thread.ofPlatform().daemon().start(() -> measure(survey));
        while (draw()) {
            LockSupport.parkNanos(PERIOD.toNanos());
        }
    }

    private void measure(Survey survey) {
        try {
            total = survey.totalBytes();
        } catch (IOException reportedByTheWorkItself) {
            total = 0;
        }
    }

    private synchronized boolean draw() {
        if (!closed) {
            console.showProgress(
                    line(bytes.sum(), total, files.sum(), Duration.ofNanos(System.nanoTime() - startedAt)));
        }
        return !closed;
    }
}
