package io.cairn.metadata.move;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Row;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.wire.Shed;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Goes round a shard's {@link Seams}, a few each second, and faster while it finds something to move. */
final class Sweep {
    private static final int VISITS_A_SECOND = 16;
    private static final int MAX_REMEMBERED = 1 << 16;
    private static final double COOL_OPERATIONS = 2;
    private static final long COOLING = Duration.ofMinutes(1).toNanos();

    /** An order to empty the shard lapses unless it is repeated. */
    private static final long ORDER_LASTS = Duration.ofSeconds(5).toNanos();

    /** A stray that stays after a recall is open, and its reader is then left in peace for so long. */
    private static final long RECALL_PAUSE = Duration.ofMinutes(5).toNanos();

    /** Looking takes at most one part in so many of the thread's time. A scan pays for all the rows that have just left. */
    private static final int THRIFT = 50;

    private record Progress(ByteString after, long warmAt) {}

    private final Leadership leadership;
    private final Work.Runner runner;
    private final Popularity popularity;
    private final LongSupplier nanoClock;
    private final Set<Long> recalled = new HashSet<>();
    private Map<Long, Progress> lastRound = new HashMap<>();
    private Map<Long, Progress> thisRound = new HashMap<>();
    private Set<Integer> lastPins = Set.of();
    private Set<Integer> pins = new TreeSet<>();
    private @Nullable Shed emptying;
    private long orderedAt;
    private long recalledSince;
    private long restsUntil;
    private long seam;
    private int visitsLeft;
    private boolean isVisiting;

    Sweep(Leadership leadership, Work.Runner runner, Popularity popularity, LongSupplier nanoClock) {
        this.leadership = leadership;
        this.runner = runner;
        this.popularity = popularity;
        this.nanoClock = nanoClock;
        this.recalledSince = nanoClock.getAsLong();
        this.restsUntil = recalledSince;
    }

    void empty(Shed order) {
        emptying = order;
        orderedAt = nanoClock.getAsLong();
    }

    /** The pins that bind anything in this shard, as far as the last round and this one have seen. */
    Set<Integer> pins() {
        Set<Integer> all = new TreeSet<>(lastPins);
        all.addAll(pins);
        return all;
    }

    /** Called each second. */
    void tick() {
        long now = nanoClock.getAsLong();
        if (now - orderedAt > ORDER_LASTS) {
            emptying = null;
        }
        if (now - recalledSince > RECALL_PAUSE) {
            recalled.clear();
            recalledSince = now;
        }
        visitsLeft = VISITS_A_SECOND;
        if (!isVisiting && now - restsUntil >= 0) {
            restsUntil = now;
            visitNext();
        }
    }

    private void visitNext() {
        isVisiting = false;
        List<Row<Empty>> next = leadership.begin().scan(Tables.SEAMS, Key.EMPTY, Key.of(seam), 1);
        if (next.isEmpty()) {
            endRound();
        } else if (visitsLeft-- > 0) {
            seam = next.getFirst().key().longAt(0);
            visit(seam);
        }
    }

    private void endRound() {
        seam = 0;
        lastRound = thisRound;
        thisRound = new HashMap<>();
        lastPins = pins;
        pins = new TreeSet<>();
    }

    private void visit(long directory) {
        long now = nanoClock.getAsLong();
        Progress known = thisRound.getOrDefault(
                directory, lastRound.getOrDefault(directory, new Progress(ByteString.EMPTY, now)));
        long warmAt = popularity.rateIn(directory) > COOL_OPERATIONS ? now : known.warmAt();
        remember(directory, new Progress(known.after(), warmAt));
        Idleness idleness = new Idleness(nanoClock, inode -> recalled.size() < MAX_REMEMBERED && recalled.add(inode));
        isVisiting = true;
        runner.run(
                site -> {
                    site.requireMovable();
                    long begunAt = nanoClock.getAsLong();
                    Visit.Findings findings =
                            new Visit(site, idleness, emptying).make(directory, known.after(), now - warmAt >= COOLING);
                    restsUntil += findings.movedAny() ? 0 : THRIFT * (nanoClock.getAsLong() - begunAt);
                    site.span().onSealed(() -> visited(directory, findings, warmAt));
                },
                _ -> visitNext());
    }

    private void visited(long directory, Visit.Findings findings, long warmAt) {
        pins.addAll(findings.pins());
        remember(directory, new Progress(findings.next(), warmAt));
        if (findings.movedAny()) {
            visitsLeft++;
            seam = findings.next().isEmpty() ? directory : directory - 1;
        }
    }

    private void remember(long directory, Progress progress) {
        if (thisRound.size() < MAX_REMEMBERED || thisRound.containsKey(directory)) {
            thisRound.put(directory, progress);
        }
    }
}
