package io.cairn.metadata.upkeep;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Holdings;
import io.cairn.metadata.capability.Holdings.Holding;
import io.cairn.metadata.capability.Leases;
import io.cairn.metadata.capability.Locks;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.span.Bypass;
import io.cairn.metadata.state.Refusal;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Clears what ended sessions held: their claims, then their locks, and then their answers and reserved content. */
final class SessionClearing implements Duty {
    /** It keeps a step of the largest possible records within one transaction. */
    private static final int HOLDINGS_AT_ONCE = 32;

    private final Books books;
    private final Leases leases;

    SessionClearing(Books books) {
        this.books = books;
        this.leases = books.capabilities().leases();
    }

    /** A session that was fenced while it was renewing goes on trusting its claims until its lease runs out. */
    @Override
    public @Nullable Job nextStep(Bypass bypass) {
        OptionalLong session = books.sessions().firstEnded(id -> !leases.isRunning(id) && !bypass.skips(id));
        return session.isEmpty()
                ? null
                : scope -> clearSome(scope.as(guardOf(scope, session.getAsLong())), session.getAsLong(), bypass);
    }

    /** Whatever it recalls, the clearing does not wait for. */
    private Guard guardOf(Scope scope, long session) {
        return new Guard(
                books.capabilities(), scope.span(), session, books.nanoClock().getAsLong());
    }

    private void clearSome(Scope scope, long session, Bypass bypass) {
        Transaction transaction = scope.transaction();
        books.space().promises().endAllOf(session);
        List<Holding> holdings = Holdings.first(transaction, session, HOLDINGS_AT_ONCE + bypass.skippedCount());
        if (holdings.isEmpty()) {
            leases.forget(transaction, session);
            books.sessions().clearSome(transaction, session);
            return;
        }
        List<Holding> due = holdings.stream()
                .filter(holding -> holding.isClaim() == holdings.getFirst().isClaim() && !bypass.skips(holding.inode()))
                .limit(HOLDINGS_AT_ONCE)
                .toList();
        if (due.isEmpty()) {
            bypass.skip(session);
        }
        due.forEach(holding -> bypass.attempt(holding.inode(), () -> drop(scope, session, holding)));
        leases.forget(transaction, session); // Last, since it changes the leader's memory.
        scope.guard().settle(session, true);
    }

    private static void drop(Scope scope, long session, Holding holding) {
        if (!holding.isClaim()) {
            new Locks(scope.transaction(), scope.guard(), session).dropAll(holding.inode());
            return;
        }
        try {
            scope.recovering().dropClaim(scope.tree().referenced(holding.inode()), session, true);
        } catch (Refusal _) {
            new Claims(scope.transaction(), scope.guard()).unindex(session, holding.inode());
        }
    }
}
