package io.cairn.manager.status;

import io.cairn.manager.member.Liveness;
import io.cairn.manager.member.Reports;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.GetStatus;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Answers {@link GetStatus} for one term of the manager, without doing for each caller what was done for the last. */
public final class Statuses {
    /** How long a brief status is used again: 5 s in the largest cluster, and some milliseconds in a small one. */
    private static final Duration LIFE_PER_GROUP = Duration.ofNanos(50_000);

    private final String leader;
    private final Reports reports;
    private final Liveness liveness;
    private final Duration gracePeriod;
    private Findings findings = Findings.of(ClusterMap.EMPTY);
    private @Nullable Brief brief;
    private long briefEndsAt;

    public Statuses(String leader, Reports reports, Liveness liveness, Duration gracePeriod) {
        this.leader = leader;
        this.reports = reports;
        this.liveness = liveness;
        this.gracePeriod = gracePeriod;
    }

    /** The map is the committed one. */
    public ClusterStatus answer(GetStatus request, ClusterMap map, long now) {
        if (!request.getBrief()) {
            return whole(map, now);
        }
        if (brief == null || now - briefEndsAt >= 0) {
            brief = new Brief(whole(map, now));
            briefEndsAt = now + map.groups().size() * LIFE_PER_GROUP.toNanos();
        }
        return brief.about(request.getNode());
    }

    private ClusterStatus whole(ClusterMap map, long now) {
        if (findings.epoch() != map.epoch()) {
            findings = Findings.of(map);
        }
        return Status.of(leader, map, findings, reports, node -> liveness.reportsWhileDown(node, now), gracePeriod);
    }
}
