package io.cairn.protocol.watch;

import io.cairn.protocol.wire.ClusterEvent;
import io.cairn.protocol.wire.ClusterEvent.Severity;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * The topics of the event log, which are used as loggers are: {@code Events.NODE.warn("node2 is down")}. An event is a
 * sentence that says what happened and why. Any thread may log one, and none waits for it.
 */
public enum Events {
    NODE,
    DISK,
    ELECTION,
    REPAIR,
    DAMAGE,
    CLIENT,
    SPACE,
    ACCESS,
    PLACEMENT,
    BALANCE,
    BACKUP,
    SLOW;

    private static final int MAX_CHARACTERS = 1000;
    private static final List<Consumer<ClusterEvent>> LISTENERS = new CopyOnWriteArrayList<>();

    /** Hands all this process's events to a listener that never blocks, until the result is run. */
    public static Runnable listen(Consumer<ClusterEvent> listener) {
        LISTENERS.add(listener);
        return () -> LISTENERS.remove(listener);
    }

    public void info(String message) {
        log(Severity.INFO, message);
    }

    public void warn(String message) {
        log(Severity.WARNING, message);
    }

    public void error(String message) {
        log(Severity.ERROR, message);
    }

    private void log(Severity severity, String message) {
        String bounded = message.length() > MAX_CHARACTERS ? message.substring(0, MAX_CHARACTERS) + "..." : message;
        ClusterEvent event = ClusterEvent.newBuilder()
                .setId(ThreadLocalRandom.current().nextLong())
                .setTimeMicros(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()))
                .setSeverity(severity)
                .setTopic(name().toLowerCase(Locale.ROOT))
                .setMessage(Descriptions.plain(bounded))
                .build();
        LISTENERS.forEach(listener -> listener.accept(event));
    }
}
