package io.cairn.metadata.errand;

import static io.cairn.protocol.wire.Claim.CLAIM_NONE;
import static io.cairn.protocol.wire.ErrorCode.MALFORMED;
import static io.cairn.protocol.wire.Interest.INTEREST_CACHE;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.access.Caller;
import io.cairn.metadata.capability.Grantor;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.operation.MoveSteps;
import io.cairn.metadata.operation.Operation;
import io.cairn.metadata.operation.SpaceSteps;
import io.cairn.metadata.referral.Provenance;
import io.cairn.metadata.referral.Referring;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.session.Answers;
import io.cairn.metadata.session.Issuer;
import io.cairn.metadata.span.Detour;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.stored.SessionRecord;
import io.cairn.metadata.tree.Changes;
import io.cairn.protocol.route.Route;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Referral;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One try at one request, in one transaction. */
final class Decision {
    private final MetadataRequest request;
    private final Operation operation;
    private final Scope scope;
    private final boolean isJob;
    private final boolean mayBeForeign;

    Decision(Books books, SpanningTransaction span, Parking.Ticket ticket) {
        Job job = ticket.job();
        Transaction transaction = job == null ? books.copies().watch(span) : span;
        this.isJob = job != null;
        this.mayBeForeign = ticket.hand().hasDetoured();
        this.request = ticket.request().message();
        this.operation = job == null ? Operation.of(request) : Operation.of(job);
        Caller caller = ticket.request().caller();
        // Nothing else checks the id of a request that needs none.
        boolean byId = request.hasId()
                && (operation.kind() != Operation.Kind.REPEATABLE
                        || books.sessions().belongsTo(request.getId().getClient(), caller));
        long session = byId ? request.getId().getClient() : request.getHolder();
        long actor = operation.kind() == Operation.Kind.ONCE_AS_HOLDER ? session : request.getHolder();
        this.scope = new Scope(
                books,
                transaction,
                span,
                caller,
                new Issuer(books.tokens(), transaction, books.ids(), ticket.request(), session),
                session,
                new Guard(books.capabilities(), span, actor, ticket.arrivedAt()),
                new Grantor(books.capabilities(), span, session),
                new Changes());
    }

    Guard guard() {
        return scope.guard();
    }

    /** Unless the guard is then blocked, the transaction must be committed, and the answer stands. */
    Answer make() {
        Answer answer = run();
        if (guard().isBlocked()) {
            return answer;
        }
        guard().settle(scope.session(), answer.hasReply());
        if (answer.getFailure().getCode() != ErrorCode.ELSEWHERE) {
            MoveSteps.count(scope.books().popularity(), scope, request);
        }
        MetadataReply reply = answer.getReply();
        if (reply.getClaim() != CLAIM_NONE || reply.hasDirectoryLayout()) {
            scope.grantor().holdBackRecalls();
        }
        return answer.hasReply() && request.getHolder() != 0 ? forHolder(reply.toBuilder()) : answer;
    }

    /** Called once the answer has been sent. */
    void answered() {
        scope.grantor().sent();
    }

    private Answer run() {
        try {
            admit();
            Answers.Attempt attempt = isJob ? () -> operation.step().run(scope) : this::decide;
            if (operation.kind() == Operation.Kind.REPEATABLE) {
                return Answers.attempt(scope.transaction(), attempt);
            }
            if (!request.hasId()) {
                throw new Refusal(MALFORMED, "this change needs a request id");
            }
            return Answers.once(scope.transaction(), request.getId(), requireSession(), attempt);
        } catch (Refusal refusal) {
            return refusal.answer();
        }
    }

    private MetadataReply.Builder decide() throws Refusal {
        SpanningTransaction span = scope.span();
        Referring.requireContentHere(span, request);
        try {
            Referral advice = mayBeForeign ? route() : null;
            MetadataReply.Builder reply = Provenance.mark(span, operation.step().run(scope));
            scope.issuer().withToken(SpaceSteps.withinQuotas(scope, request, reply));
            return advice == null ? reply : reply.setAdvice(advice);
        } catch (Detour.Missing missing) {
            if (missing.highestShard() > span.shardCount()) {
                // Either the caller has made a number up, or its map is newer than this node's.
                throw span.elsewhere(missing.highestShard());
            }
            throw missing;
        }
    }

    private @Nullable Referral route() throws Refusal {
        Route route = Route.of(request);
        Referral advice = new Referring(scope, request, route).check();
        if (operation.kind() == Operation.Kind.ONCE && route.kind() != Route.Kind.INODE) {
            scope.span().lockOnMiss();
        }
        return advice;
    }

    /** Notes that the session is alive, and applies its releases. */
    private void admit() throws Refusal {
        boolean isOpen = scope.books().sessions().heard(scope.session(), scope.caller());
        if (request.getHolder() == 0) {
            return;
        }
        if (request.getHolder() != scope.session() || request.getWant() == Interest.UNRECOGNIZED) {
            throw new Refusal(
                    MALFORMED, "the holder must be the session of the request's id, and want a known interest");
        }
        if (!isOpen) {
            requireSession();
        }
        scope.books().capabilities().leases().release(scope.session(), request.getReleasesList());
    }

    private SessionRecord requireSession() throws Refusal {
        return scope.books().sessions().require(scope.transaction(), scope.session(), scope.caller());
    }

    /** Adds what is not kept for retries. */
    private Answer forHolder(MetadataReply.Builder reply) {
        scope.changes().describe(reply);
        Provenance.markChanged(scope.span(), scope.changes(), reply);
        CreateFile create = request.getCreateFile();
        if (create.getWantBuffer() || create.getIfExists() == CreateFile.IfExists.OPEN) {
            scope.grantor().keepOpen(reply.getAttributes().getInode(), reply);
        }
        if (request.getWant() == INTEREST_CACHE && !request.hasOpen()) {
            Map<Long, Inode> latest = new LinkedHashMap<>();
            guard().shown().forEach(inode -> latest.put(inode.number(), inode));
            for (Inode inode : scope.changes().inodes()) {
                if (inode.attributes().getLinks() > 0) {
                    latest.putIfAbsent(inode.number(), inode);
                }
            }
            scope.grantor().grantCache(latest.values(), reply);
        }
        return Answer.newBuilder().setReply(reply).build();
    }
}
