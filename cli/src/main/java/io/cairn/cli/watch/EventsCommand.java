package io.cairn.cli.watch;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.JsonList;
import io.cairn.cli.console.Times;
import io.cairn.client.Monitor;
import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.ClusterEvent;
import io.cairn.protocol.wire.WatchReply;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Show what the cluster did, and why: failures, elections, repairs, users and more.",
            "Only administrators may. Times are local."
        },
        footer = "cairn events --since 1h -f")
public final class EventsCommand extends Subcommand {
    private static final int LATEST = 100;
    private static final Duration PAUSE = Duration.ofSeconds(1);

    /** An event can reach the log after a later one, so each request reaches back a little. */
    private static final Duration OVERLAP = Duration.ofMinutes(1);

    @Option(
            names = {"-f", "--follow"},
            description = "Go on printing events as they happen")
    private boolean follow;

    @Option(
            names = "--since",
            paramLabel = "WHEN",
            description = "All events since an age or a time: 10m, '2027-01-31 09:30' (default: the last 100)")
    private @Nullable String since;

    @Option(names = "--json", description = "Print a JSON array; with -f, one object to a line")
    private boolean json;

    /** The times of the events that have been shown and may come again, by their ids. */
    private final Map<Long, Long> shown = new HashMap<>();

    private Instant newest = Instant.EPOCH;
    private List<String> silent = List.of();

    @Override
    protected void run(Session session) throws IOException {
        String given = since;
        Instant start =
                given == null ? null : parse(() -> Times.parseSince(given, Instant.now(), ZoneId.systemDefault()));
        Monitor monitor = session.cairn().monitor();
        Console console = session.console();
        if (json && !follow) {
            try (JsonList list = new JsonList(console)) {
                print(session, monitor, start, event -> list.add(toJson(event)));
            }
        } else {
            print(
                    session,
                    monitor,
                    start,
                    event -> console.println(json ? toJson(event).toString() : toLine(event)));
        }
    }

    private void print(Session session, Monitor monitor, @Nullable Instant given, Consumer<ClusterEvent> printer)
            throws IOException {
        Instant start = given;
        if (start == null) {
            WatchReply latest = monitor.latestEvents(LATEST);
            take(latest, printer);
            start = latest.getEventsCount() == 0 ? Instant.EPOCH : timeOf(latest.getEvents(0));
        } else {
            printFrom(start, monitor, printer);
        }
        if (shown.isEmpty() && !silent.isEmpty()) {
            session.console().note("No answer from " + String.join(", ", silent) + ".");
        }
        while (follow) {
            session.console().flush();
            session.requireNoSignal(PAUSE);
            // A node whose clock is far ahead must not hide the others' events.
            Instant from = Collections.min(List.of(newest, Instant.now())).minus(OVERLAP);
            printFrom(from.isAfter(start) ? from : start, monitor, printer);
        }
    }

    /** Each page starts at the last event of the one before. */
    private void printFrom(Instant start, Monitor monitor, Consumer<ClusterEvent> printer) throws IOException {
        shown.values().removeIf(micros -> Times.ofMicros(micros).isBefore(start));
        Instant from = start;
        WatchReply page;
        do {
            page = monitor.events(from);
            take(page, printer);
            from = page.getEventsCount() == 0
                    ? from
                    : timeOf(page.getEventsList().getLast());
        } while (page.getEventsCount() == Limits.EVENTS_PER_REPLY && from.isAfter(timeOf(page.getEvents(0))));
    }

    private void take(WatchReply reply, Consumer<ClusterEvent> printer) {
        silent = reply.getSilentList();
        for (ClusterEvent event : reply.getEventsList()) {
            if (shown.put(event.getId(), event.getTimeMicros()) == null) {
                printer.accept(event);
                newest = timeOf(event).isAfter(newest) ? timeOf(event) : newest;
            }
        }
    }

    private static Instant timeOf(ClusterEvent event) {
        return Times.ofMicros(event.getTimeMicros());
    }

    private static String toLine(ClusterEvent event) {
        return "%s  %-7s  %-9s  %s  %s"
                .formatted(
                        Times.local(timeOf(event)),
                        severityOf(event),
                        event.getTopic(),
                        event.getNode(),
                        event.getMessage());
    }

    private static JsonObject toJson(ClusterEvent event) {
        JsonObject json = new JsonObject();
        json.addProperty("time", timeOf(event).toString());
        json.addProperty("severity", severityOf(event));
        json.addProperty("topic", event.getTopic());
        json.addProperty("node", event.getNode());
        json.addProperty("message", event.getMessage());
        return json;
    }

    private static String severityOf(ClusterEvent event) {
        return event.getSeverity().name().toLowerCase(Locale.ROOT);
    }
}
