package io.cairn.storage.chain;

import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.LogPosition;
import io.cairn.protocol.wire.Standing;
import io.netty.buffer.ByteBuf;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One member's share in making a chain version active. The members tell one another where they stand, each adopts the
 * newest log among the trusted ones, and the head tells the manager once all have and the old leases are over.
 */
final class Activation {
    private static final Comparator<LogPosition> AGE =
            Comparator.comparingLong(LogPosition::getVersion).thenComparingLong(LogPosition::getSequence);

    private final Term term;
    private final Copy copy;
    private final OldLeases oldLeases;
    private final Runnable onAdopted;
    private final Runnable onUnfit;
    private final Map<Long, Standing> standings = new HashMap<>();

    private @Nullable Source source;
    private boolean adopting;
    private boolean adopted;
    private long adoptedSequence;
    private boolean reported;

    Activation(Term term, OldLeases oldLeases, Runnable onAdopted, Runnable onUnfit) {
        this.term = term;
        this.copy = term.copy;
        this.oldLeases = oldLeases;
        this.onAdopted = onAdopted;
        this.onUnfit = onUnfit;
    }

    void begin() {
        oldLeases.expire();
        oldLeases.recall();
        announce();
    }

    long adoptedSequence() {
        return adoptedSequence;
    }

    void receive(ChainMessage message, ByteBuf payload) {
        if (message.hasStanding()) {
            hear(message.getFrom(), message.getStanding());
        } else if (message.hasSurrender()) {
            oldLeases.surrendered(message.getFrom());
            announceIfLeasesEnded();
        } else if (source != null) {
            source.receive(message.getResult(), payload);
        }
    }

    void tick() {
        oldLeases.expire();
        if (term.host.every(Timing.DISK_TICKS_TO_REPEAT)) {
            reported = false;
            oldLeases.recall();
            announce();
        } else {
            announceIfLeasesEnded();
        }
        if (source != null) {
            source.tick();
        }
    }

    private void announceIfLeasesEnded() {
        if (oldLeases.areOver() && !standingOf(term.host.id).getLeasesOver()) {
            announce();
        }
    }

    private void announce() {
        Standing own = Standing.newBuilder()
                .setPosition(copy.position)
                .setAdopted(adopted)
                .setLeasesOver(oldLeases.areOver())
                .build();
        term.others().forEach(disk -> term.send(disk, ChainMessage.newBuilder().setStanding(own)));
        hear(term.host.id, own);
    }

    private void hear(long disk, Standing standing) {
        // Messages may overtake one another. Any position that a member announces is at most the newest.
        Standing known = standingOf(disk);
        standings.put(
                disk,
                known.toBuilder()
                        .mergeFrom(standing)
                        .setPosition(standing.getPosition())
                        .build());
        if (!adopting && standings.keySet().containsAll(term.trusted())) {
            adopting = true;
            adopt();
        }
        if (!reported
                && term.head() == term.host.id
                && term.chain.stream().allMatch(member -> standingOf(member).getAdopted())
                && standings.values().stream().anyMatch(Standing::getLeasesOver)) {
            reported = true;
            term.tell(ChainEvent.Kind.ADOPTED);
        }
    }

    private Standing standingOf(long disk) {
        return standings.getOrDefault(disk, Standing.getDefaultInstance());
    }

    private void adopt() {
        if (term.group.getActiveVersion() == 0) {
            if (copy.isExact() && copy.sequence() == 0) {
                finish();
            } else if (term.group.getLostEpoch() > 0) {
                Removal.begin(term, this::finish);
            } else {
                // The manager has forgotten this group's past. Stalling keeps the data for whoever looks into that.
                term.note(Incident.COPY_UNFIT);
            }
            return;
        }
        long newest = Collections.max(
                term.trusted(), Comparator.comparing(disk -> standingOf(disk).getPosition(), AGE));
        if (copy.isExact() && copy.position.equals(standingOf(newest).getPosition())) {
            finish();
        } else if (copy.partial) {
            onUnfit.run();
        } else {
            fetchFrom(newest);
        }
    }

    private void fetchFrom(long disk) {
        boolean trusted = term.trusts(term.host.id);
        // A source that cannot supply a trusted member steps down itself.
        source = new Source(term, disk, Urgency.AWAITED, onUnfit, trusted ? () -> {} : onUnfit);
        Replay replay = new Replay(term, source);
        if (trusted) {
            term.note(Incident.LOG_ADOPTED);
            replay.atOnce(this::finish, onUnfit);
        } else {
            replay.toEnd(Integer.MAX_VALUE, _ -> true, this::finish);
        }
    }

    private void finish() {
        copy.adoptedVersion = term.version();
        adoptedSequence = copy.sequence();
        copy.save(term.ifCurrent(() -> {
            adopted = true;
            onAdopted.run();
            announce();
        }));
    }
}
