package io.cairn.node.events;

import io.cairn.node.log.RotatingLog;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.ClusterEvent;
import io.cairn.protocol.wire.GetEvents;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Keeps this process's events, and those that other nodes send. Any thread may use it, and none waits for it. */
public final class EventLog implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Events.class.getName());
    private static final RotatingLog.Shape SHAPE = new RotatingLog.Shape(8, 1 << 20, true);
    private static final int MAX_UNWRITTEN = 4096;

    private record Unwritten(ClusterEvent event, boolean own) {}

    private final BlockingQueue<Unwritten> unwritten = new ArrayBlockingQueue<>(MAX_UNWRITTEN);
    private final AtomicBoolean writeIsDue = new AtomicBoolean();
    private final RotatingLog<ClusterEvent> log;
    private final Runnable stopListening;

    /** {@code onOwnEvent} runs on whichever thread logs one, so it must not block. */
    public EventLog(String node, Path directory, Consumer<ClusterEvent> onOwnEvent) {
        this.log = new RotatingLog<>(
                directory.resolve("events"), SHAPE, ClusterEvent.parser(), ClusterEvent::getTimeMicros);
        this.stopListening = Events.listen(unsigned -> {
            ClusterEvent event = unsigned.toBuilder().setNode(node).build();
            add(new Unwritten(event, true));
            onOwnEvent.accept(event);
        });
    }

    public void keepCopies(List<ClusterEvent> events) {
        events.forEach(event -> add(new Unwritten(event, false)));
    }

    public CompletableFuture<List<ClusterEvent>> find(GetEvents request) {
        EventWindow window = new EventWindow(request);
        return log.scan(time -> time >= request.getSinceMicros(), window::add).thenApply(_ -> window.events());
    }

    @Override
    public void close() {
        stopListening.run();
        log.close();
    }

    /** The events that come during one sync share the next. */
    private void add(Unwritten event) {
        if (unwritten.offer(event) && !writeIsDue.getAndSet(true) && !log.append(this::takeUnwritten)) {
            writeIsDue.set(false);
        }
    }

    private List<ClusterEvent> takeUnwritten() {
        writeIsDue.set(false);
        List<Unwritten> batch = new ArrayList<>();
        unwritten.drainTo(batch);
        batch.stream().filter(Unwritten::own).map(Unwritten::event).forEach(EventLog::repeatAsText);
        return batch.stream().map(Unwritten::event).toList();
    }

    private static void repeatAsText(ClusterEvent event) {
        Level level = switch (event.getSeverity()) {
            case INFO -> Level.INFO;
            case WARNING -> Level.WARNING;
            case ERROR, UNRECOGNIZED -> Level.ERROR;
        };
        LOG.log(level, event::getMessage);
    }
}
