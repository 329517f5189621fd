package io.cairn.simulator.sharing;

import com.google.protobuf.MessageLite;
import io.cairn.client.cluster.Pace;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.token.Tokens;
import io.cairn.simulator.Timeline;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** What all parts of one run share. */
final class World {
    static final String VIOLATION = "a promise was broken";
    static final int OBJECT_SIZE = Layouts.GRAIN;

    private static final Secret KEY = ClusterKey.generate().secret();
    private static final int TOKEN_SPEED = 100;

    final Timeline time;
    final Sabotage sabotage;
    final Map<Event, Long> counts = new EnumMap<>(Event.class);
    final List<SimulatedShard> shards;

    /** The first. */
    final SimulatedShard shard;

    final SimulatedObjects objects;
    final Duration timeout;

    /** They expire within seconds here. */
    final Tokens tokens;

    /** Whether the clients that start from now on write behind. */
    boolean writeBehind;

    /** Whether a call may fail. */
    boolean stormy;

    /** Whether a client may have been silent for long enough to lose the deleted files that it had open. */
    boolean hadOutage;

    /** The chance that a message is late, and that it breaks its connection. */
    double mishap;

    /** What every client makes of its link. */
    Pace pace = Pace.FULL;

    /** Sees each message of a client's that has just left. */
    BiConsumer<Machine, MessageLite> onSent = (_, _) -> {};

    private final boolean tracing = Boolean.getBoolean("simulator.trace");
    private String violation;
    private long moments;

    World(Timeline time, Sabotage sabotage, Duration timeout) {
        this(time, sabotage, timeout, 1);
    }

    World(Timeline time, Sabotage sabotage, Duration timeout, int shardCount) {
        this.time = time;
        this.sabotage = sabotage;
        this.timeout = timeout;
        tokens = new Tokens(KEY, () -> time.now() * TOKEN_SPEED);
        objects = new SimulatedObjects(this);
        advance(1);
        shards = IntStream.rangeClosed(1, shardCount)
                .mapToObj(id -> new SimulatedShard(this, id))
                .toList();
        shard = shards.getFirst();
        shards.forEach(each -> each.start(new SimulatedJanitor(this, each.id)::wake));
    }

    SimulatedShard anyShard() {
        return shards.size() == 1 ? shard : time.anyOf(shards);
    }

    private void advance(long epoch) {
        tokens.advance(epoch, true);
        objects.machine.after(Duration.ofSeconds(2).toNanos(), () -> advance(epoch + 1));
    }

    /** A number above all earlier ones, which orders even what happens in one instant. */
    long moment() {
        return ++moments;
    }

    int below(int bound) {
        return time.random.nextInt(bound);
    }

    void count(Event event) {
        counts.merge(event, 1L, Long::sum);
    }

    /** Does not throw, since a future would swallow that. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    void require(boolean promise, String otherwise, Object... details) {
        if (!promise && violation == null) {
            violation = otherwise.formatted(details);
        }
    }

    void run(long duration) {
        time.run(duration);
        if (violation != null) {
            throw new AssertionError(VIOLATION + ": " + violation);
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    void trace(String format, Object... details) {
        if (tracing) {
            String text = format.formatted(details).replaceAll("# \\S+", "").replaceAll("\\s+", " ");
            System.out.printf("%10.4f #%d %s%n", time.now() / 1e9, moments, text);
        }
    }
}
