package io.cairn.metadata;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Holdings;
import io.cairn.metadata.capability.Leases;
import io.cairn.metadata.capability.Locks;
import io.cairn.metadata.space.Records;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Residence;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.wire.Identity;
import java.util.List;
import java.util.OptionalLong;

/** What a leader does unasked: it ends silent sessions, clears what ended ones held, purges orphans and trash, and adds up totals. */
final class Upkeep {
    /** It keeps a step of the largest possible records within one transaction. */
    private static final int HOLDINGS_AT_ONCE = 32;

    private static final int ORPHANS_AT_ONCE = 64;

    private final Books books;
    private final Sessions sessions;
    private final Leases leases;
    private final TrashPurging purging;

    Upkeep(Books books) {
        this.books = books;
        this.sessions = books.sessions();
        this.leases = books.capabilities().leases();
        this.purging = new TrashPurging(books);
    }

    void makeRoot(SpanningTransaction transaction, Identity owner) {
        books.editor(transaction, transaction, guardFor(Residence.LOCAL, 0), new Changes())
                .addRoot(books.ids().next(transaction), owner);
    }

    /** Called each second. Returns whether it wrote anything. */
    boolean tick(Transaction transaction) {
        boolean droppedLeases = books.capabilities().tick(transaction);
        boolean endedSessions = sessions.endSilent(transaction);
        books.orphans().review();
        books.space().tick();
        boolean storedClock = books.trash().tick(transaction);
        return droppedLeases || endedSessions || storedClock;
    }

    boolean hasWork() {
        return nextToClear().isPresent()
                || books.orphans().anyDue()
                || books.space().backlog().isDue()
                || purging.hasWork();
    }

    /** A bounded part of the work. It changes nothing that a snapshot copies. */
    Job nextStep() {
        OptionalLong session = nextToClear();
        if (session.isPresent()) {
            return scope -> clearSome(scope.span(), session.getAsLong());
        }
        if (books.space().backlog().isDue()) {
            return scope -> books.space().backlog().reportSome(scope.span());
        }
        if (books.orphans().anyDue()) {
            List<Long> due = books.orphans().takeDue(ORPHANS_AT_ONCE);
            return scope -> reviewOrphans(scope.span(), due);
        }
        TrashPurging.Step step = purging.nextStep();
        return scope -> step.take(scope.span(), disposal(scope.span()));
    }

    /** Those that do not fit are due again at the next review. */
    private void reviewOrphans(SpanningTransaction transaction, List<Long> due) {
        Disposal disposal = disposal(transaction);
        List<Inode> unused = books.orphans().unused(transaction, due);
        disposal.prepareToDestroy(unused);
        for (Inode orphan : unused) {
            if (disposal.hasRoom()) {
                // The review of an earlier one may have changed the directory that it was in.
                disposal.review(Records.inode(transaction, orphan.number()));
            }
        }
    }

    private Disposal disposal(SpanningTransaction transaction) {
        transaction.lockOnMiss();
        return books.editor(transaction, transaction, guardFor(transaction, 0), new Changes())
                .disposal();
    }

    /** A session that was fenced while it was renewing goes on trusting its claims until its lease runs out. */
    private OptionalLong nextToClear() {
        return sessions.firstEnded(session -> !leases.isRunning(session));
    }

    private void clearSome(SpanningTransaction transaction, long session) {
        books.space().promises().endAllOf(session);
        List<Holdings.Holding> holdings = Holdings.first(transaction, session, HOLDINGS_AT_ONCE);
        if (holdings.isEmpty()) {
            leases.forget(transaction, session);
            sessions.clearSome(transaction, session);
            return;
        }
        Guard guard = guardFor(transaction, session);
        Claims claims = new Claims(transaction, guard);
        Recovering recovering = new Recovering(
                transaction, guard, books.editor(transaction, transaction, guard, new Changes()), books.chores());
        for (Holdings.Holding holding : holdings) {
            if (!holding.isClaim()) {
                new Locks(transaction, guard, session).dropAll(holding.inode());
                continue;
            }
            try {
                recovering.dropClaim(new Tree(transaction).referenced(holding.inode()), session, true);
            } catch (Refusal damaged) {
                claims.unindex(session, holding.inode());
            }
        }
        leases.forget(transaction, session); // Last, since it changes the leader's memory.
        guard.settle(session, true);
    }

    private Guard guardFor(Residence residence, long session) {
        return new Guard(
                books.capabilities(), residence, session, books.nanoClock().getAsLong());
    }
}
