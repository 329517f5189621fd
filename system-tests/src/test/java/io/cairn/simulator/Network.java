package io.cairn.simulator;

import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCounted;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Carries messages between named places, as badly as it is told to. */
final class Network {
    static final String MANAGER = "manager";
    static final String CLIENTS = "clients";

    private static final long LATENCY = Timeline.MILLI / 5;

    private record Link(String from, String to) {}

    private final Timeline time;
    private final List<Link> cuts = new ArrayList<>();
    private final Map<Link, Long> latencies = new HashMap<>();

    /** The chance that a message is lost, that it is repeated, and that it is late by up to seconds. */
    double mishap;
    /** Messages overtake one another only if this is above zero. */
    long jitter;

    long sent;

    Network(Timeline time) {
        this.time = time;
    }

    void send(String from, String to, Runnable delivery) {
        sent++;
        if ((!cuts.isEmpty() && cuts.contains(new Link(from, to))) || time.chance(mishap)) {
            return;
        }
        long latency = latencies.isEmpty() ? LATENCY : latencies.getOrDefault(new Link(from, to), LATENCY);
        time.after(time.chance(mishap) ? time.upTo(Timeline.SECOND) : latency + time.upTo(jitter), delivery);
        if (time.chance(mishap)) {
            time.after(time.upTo(3 * Timeline.SECOND), delivery);
        }
    }

    /** Cuts one direction. */
    void cut(String from, String to, long duration) {
        Link link = new Link(from, to);
        cuts.add(link);
        time.after(duration, () -> cuts.remove(link));
    }

    /** Slows one direction, for good. */
    void slow(String from, String to, long latency) {
        latencies.put(new Link(from, to), latency);
    }

    void heal() {
        cuts.clear();
        mishap = 0;
        jitter = 0;
    }

    /** The bytes of a payload, which is released as a socket would release it. */
    static byte[] drain(List<? extends ReferenceCounted> payload) {
        ByteBuffer all = ByteBuffer.allocate(
                payload.isEmpty()
                        ? 0
                        : payload.stream()
                                .mapToInt(part -> ((ByteBuf) part).readableBytes())
                                .sum());
        for (ReferenceCounted part : payload) {
            all.put(((ByteBuf) part).nioBuffer());
            part.release();
        }
        return all.array();
    }
}
