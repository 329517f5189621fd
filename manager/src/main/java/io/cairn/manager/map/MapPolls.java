package io.cairn.manager.map;

import io.cairn.protocol.wire.MapUpdate;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Callers who wait for a newer map than they have. Confined to one executor. */
public final class MapPolls {
    private record Poll(long haveEpoch, Consumer<MapUpdate> answer, Future<?> timer) {}

    private final MapFeed feed;
    private final ScheduledExecutorService executor;
    private final Duration patience;
    private final Map<Long, Poll> polls = new LinkedHashMap<>();
    private long lastId;

    /** A caller who has waited for {@code patience} is told that nothing has changed. */
    public MapPolls(MapFeed feed, ScheduledExecutorService executor, Duration patience) {
        this.feed = feed;
        this.executor = executor;
        this.patience = patience;
    }

    public void await(long haveEpoch, Consumer<MapUpdate> answer) {
        if (haveEpoch < feed.map().epoch()) {
            answer.accept(feed.since(haveEpoch));
        } else {
            long id = ++lastId;
            Future<?> timer = executor.schedule(() -> answer(id), patience.toMillis(), TimeUnit.MILLISECONDS);
            polls.put(id, new Poll(haveEpoch, answer, timer));
        }
    }

    /** Answers those for whom the feed now has news. */
    public void wake() {
        long epoch = feed.map().epoch();
        polls.entrySet().stream()
                .filter(poll -> poll.getValue().haveEpoch() < epoch)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::answer);
    }

    /** Answers everybody, news or not. */
    public void dismiss() {
        List.copyOf(polls.keySet()).forEach(this::answer);
    }

    private void answer(long id) {
        Poll poll = polls.remove(id);
        if (poll != null) {
            poll.timer().cancel(false);
            poll.answer().accept(feed.since(poll.haveEpoch()));
        }
    }
}
