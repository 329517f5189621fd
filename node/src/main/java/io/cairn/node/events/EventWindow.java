package io.cairn.node.events;

import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.ClusterEvent;
import io.cairn.protocol.wire.GetEvents;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Picks the events that a request asks for, out of any number that come in any order, and some of them twice. */
public final class EventWindow {
    private final NavigableSet<ClusterEvent> events =
            new TreeSet<>(Comparator.comparingLong(ClusterEvent::getTimeMicros).thenComparingLong(ClusterEvent::getId));
    private final int limit;
    private final boolean newest;

    public EventWindow(GetEvents request) {
        this.limit = request.getLimit() > 0
                ? Math.min(request.getLimit(), Limits.EVENTS_PER_REPLY)
                : Limits.EVENTS_PER_REPLY;
        this.newest = request.getNewest();
    }

    public void add(ClusterEvent event) {
        events.add(event);
        if (events.size() > limit) {
            events.remove(newest ? events.first() : events.last());
        }
    }

    /** Oldest first. */
    public List<ClusterEvent> events() {
        return List.copyOf(events);
    }
}
