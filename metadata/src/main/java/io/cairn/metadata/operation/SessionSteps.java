package io.cairn.metadata.operation;

import static io.cairn.protocol.wire.ErrorCode.MALFORMED;

import io.cairn.metadata.capability.Leases;
import io.cairn.metadata.content.Reservations;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.CloseSession;
import io.cairn.protocol.wire.Lease;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.OpenSession;
import io.cairn.protocol.wire.RenewLease;
import io.cairn.protocol.wire.RenewSession;
import java.util.List;

/** The operations on sessions and their leases. */
final class SessionSteps {
    private SessionSteps() {}

    static MetadataReply.Builder open(Scope scope, OpenSession request) throws Refusal {
        return MetadataReply.newBuilder()
                .setSession(scope.books().sessions().open(scope.transaction(), scope.caller(), request.getProcess()));
    }

    static void renew(Scope scope, RenewSession request) throws Refusal {
        scope.books().sessions().renew(scope.transaction(), request.getSession(), scope.caller());
    }

    /** A client that closes has stopped trusting its cache, so its lease need not run out first. */
    static void close(Scope scope, CloseSession request) throws Refusal {
        if (scope.books().sessions().close(scope.transaction(), request, scope.caller())) {
            leases(scope).forget(scope.transaction(), request.getSession());
        }
    }

    /** {@link Polls} answers. The lease in this reply tells it whether the client's was in good standing, and what is absent. */
    static MetadataReply.Builder renewLease(Scope scope, MetadataRequest request) throws Refusal {
        if (request.getHolder() == 0) {
            throw new Refusal(MALFORMED, "a renewal needs a holder");
        }
        boolean steady =
                leases(scope).renew(scope.transaction(), request.getHolder(), confined(scope, request.getRenewLease()));
        return MetadataReply.newBuilder()
                .setLease(Lease.newBuilder().setRenewed(steady).addAllAbsent(absent(scope, request.getRenewLease())));
    }

    /** A file may have moved while its client had no lease. Nothing then keeps it open at its new shard. */
    private static List<Long> absent(Scope scope, RenewLease renewal) {
        return renewal.getOpenList().stream()
                .filter(file -> !scope.span().isAlone()
                        && !scope.span().owns(file)
                        && !Reservations.isReserved(scope.transaction(), file))
                .toList();
    }

    /** The releases have been applied by now. */
    static void releaseOnly(MetadataRequest request) throws Refusal {
        if (request.getReleasesCount() == 0) {
            throw new Refusal(MALFORMED, "unknown operation. Check that both ends run the same Cairn.");
        }
    }

    /** Nobody keeps a deleted file alive that lies outside their subtree. */
    private static RenewLease confined(Scope scope, RenewLease renewal) throws Refusal {
        if (scope.reach().subtree().isEverything()) {
            return renewal;
        }
        RenewLease.Builder kept = renewal.toBuilder().clearOpen();
        for (long number : renewal.getOpenList()) {
            Inode file = scope.span().owns(number) ? scope.tree().find(number) : null;
            if (file == null || scope.reach().isInSubtree(file)) {
                kept.addOpen(number);
            }
        }
        return kept.build();
    }

    private static Leases leases(Scope scope) {
        return scope.books().capabilities().leases();
    }
}
