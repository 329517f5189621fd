package io.cairn.cli.records;

import io.cairn.client.RecordAppender;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;

/**
 * Hands lines to an appender as they come, on a thread of its own. So the command hears of each answer, and of a
 * failure, also while its input is silent.
 */
final class Feeder {
    private static final int MAX_UNREPORTED = 1 << 16;

    /** What became of the next line. */
    sealed interface Event {}

    record Sent(CompletableFuture<Long> offset, int length) implements Event {}

    /** Neither this line nor any later one was sent. */
    record Stopped(Exception cause) implements Event {}

    record Ended() implements Event {}

    private final BlockingQueue<Event> events = new ArrayBlockingQueue<>(MAX_UNREPORTED);

    private Feeder() {}

    static Feeder start(Lines lines, RecordAppender appender) {
        Feeder feeder = new Feeder();
        Thread.ofPlatform().name("feeder").daemon().start(() -> feeder.run(lines, appender));
        return feeder;
    }

    /** Whether {@link #next} would give a line that has its answer. */
    boolean hasAnswer() {
        return events.peek() instanceof Sent sent && sent.offset().isDone();
    }

    Event next() throws InterruptedIOException {
        try {
            return events.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    private void run(Lines lines, RecordAppender appender) {
        try {
            events.put(feed(lines, appender));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Event feed(Lines lines, RecordAppender appender) throws InterruptedException {
        try {
            for (byte[] line = lines.next(); line != null; line = lines.next()) {
                events.put(new Sent(appender.appendAsync(line), line.length));
            }
            return new Ended();
        } catch (IOException | RuntimeException e) {
            return new Stopped(e);
        }
    }
}
