package io.cairn.metadata.errand;

import io.cairn.metadata.capability.Leases;
import io.cairn.metadata.host.Loop;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Lease;
import io.cairn.protocol.wire.MetadataReply;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;

/** The renewals whose answers wait for recalls to carry. Each has been committed already, and a session has one. */
public final class Polls {
    private static final long HOLD = Duration.ofMillis(500).toNanos();

    private record Poll(Request request, Loop.Timer timer) {}

    private final Loop loop;
    private final Leases leases;
    private final Map<Long, Poll> held = new HashMap<>();
    private final SequencedSet<Long> recalled = new LinkedHashSet<>();

    public Polls(Loop loop, Leases leases) {
        this.loop = loop;
        this.leases = leases;
    }

    /** Answers a renewal. That of a lease in good standing, which has no news, may wait until it is half a second old. */
    void accept(Request request, Lease decided, long waited) {
        boolean mayWait = decided.getRenewed()
                && decided.getAbsentCount() == 0
                && !request.message().getRenewLease().getAtOnce();
        long session = request.message().getHolder();
        answer(session);
        Lease lease = report(request);
        if (mayWait
                && waited < HOLD
                && lease.getRenewed()
                && lease.getRecallsCount() == 0
                && !held.containsKey(session)) {
            held.put(session, new Poll(request, loop.after(HOLD - waited, () -> answer(session))));
        } else {
            respond(
                    request,
                    lease.toBuilder().addAllAbsent(decided.getAbsentList()).build());
        }
    }

    /** Only takes note, so that all the recalls of one decision share an answer. */
    public void recalled(long session) {
        if (held.containsKey(session)) {
            recalled.add(session);
        }
    }

    public void deliverRecalls() {
        while (!recalled.isEmpty()) {
            long session = recalled.removeFirst();
            Poll poll = held.get(session);
            if (poll != null && report(poll.request()).getRecallsCount() > 0) {
                answer(session);
            }
        }
    }

    public void refuseAll(Answer refusal) {
        List<Poll> polls = List.copyOf(held.values());
        held.clear();
        for (Poll poll : polls) {
            poll.timer().cancel();
            poll.request().respond().accept(refusal);
        }
    }

    private void answer(long session) {
        Poll poll = held.remove(session);
        if (poll != null) {
            poll.timer().cancel();
            respond(poll.request(), report(poll.request()));
        }
    }

    private Lease report(Request request) {
        return leases.report(request.message().getHolder(), request.message().getRenewLease());
    }

    private static void respond(Request request, Lease lease) {
        request.respond()
                .accept(Answer.newBuilder()
                        .setReply(MetadataReply.newBuilder().setLease(lease))
                        .build());
    }
}
