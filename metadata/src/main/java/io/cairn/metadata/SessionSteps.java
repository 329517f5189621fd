package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.MALFORMED;

import io.cairn.metadata.capability.Leases;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.CloseSession;
import io.cairn.protocol.wire.Lease;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RenewSession;

/** The operations on sessions and their leases. */
final class SessionSteps {
    private SessionSteps() {}

    static MetadataReply.Builder open(Scope scope) throws Refusal {
        return MetadataReply.newBuilder()
                .setSession(scope.books().sessions().open(scope.transaction(), scope.caller()));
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

    /** {@link Polls} answers. The lease in this reply only tells it whether the client's was in good standing. */
    static MetadataReply.Builder renewLease(Scope scope, MetadataRequest request) throws Refusal {
        if (request.getHolder() == 0) {
            throw new Refusal(MALFORMED, "a renewal needs a holder");
        }
        boolean steady = leases(scope).renew(scope.transaction(), request.getHolder(), request.getRenewLease());
        return MetadataReply.newBuilder().setLease(Lease.newBuilder().setRenewed(steady));
    }

    /** The releases have been applied by now. */
    static void releaseOnly(MetadataRequest request) throws Refusal {
        if (request.getReleasesCount() == 0) {
            throw new Refusal(MALFORMED, "unknown operation. Check that both ends run the same Cairn.");
        }
    }

    private static Leases leases(Scope scope) {
        return scope.books().capabilities().leases();
    }
}
