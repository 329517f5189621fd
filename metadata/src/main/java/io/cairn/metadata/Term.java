package io.cairn.metadata;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.space.Backlog;
import io.cairn.metadata.space.Unsettled;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Unfilled;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.Defaults;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One leadership: decides each request in a transaction, and answers when all that it rests on is committed. A request
 * that must wait for another session is parked, and decided again from the start.
 */
final class Term {
    private static final Logger LOG = LoggerFactory.getLogger(Term.class);

    /**
     * What a term needs of its member.
     *
     * @param onCommit runs whenever congestion may have eased
     * @param notLeader the answer for a request that outlives the term
     */
    record Host(Runnable onChores, Runnable onCommit, Supplier<Answer> notLeader) {}

    private final Leadership leadership;
    private final Host host;
    private final Parking parking;
    private final Books books;
    private final Polls polls;
    private final Upkeep upkeep;
    private final Copying copying;
    private boolean stepInFlight;
    private boolean catchingUp;
    private boolean over;

    private Term(MetadataShard.Settings settings, Leadership leadership, Loop loop, Host host) {
        this.leadership = leadership;
        this.host = host;
        this.parking = new Parking(loop, settings.nanoClock(), this::catchUp);
        this.books = Books.open(settings, leadership.term(), parking, this::recalled);
        this.polls = new Polls(loop, books.capabilities().leases());
        this.upkeep = new Upkeep(books);
        this.copying = new Copying(books.copies(), loop, leadership, this::commit);
    }

    /** Formats a new shard. */
    static Term begin(MetadataShard.Settings settings, Leadership leadership, Loop loop, Host host) throws Refusal {
        Term term = new Term(settings, leadership, loop, host);
        Transaction transaction = leadership.begin();
        if (!Tables.isFormatted(transaction)) {
            Tables.format(transaction);
            if (settings.id() == Defaults.ROOT_SHARD) {
                term.upkeep.makeRoot(transaction, settings.rootOwner());
            }
        }
        term.books.load(transaction);
        term.copying.finishLinking();
        term.commit(transaction, _ -> {});
        return term;
    }

    boolean isCongested() {
        return leadership.isCongested();
    }

    void serve(Request request) {
        decide(parking.ticket(request));
        catchUp();
    }

    void tick() {
        Transaction transaction = leadership.begin();
        if (upkeep.tick(transaction)) {
            commit(transaction, _ -> {});
        }
        if (books.chores().mayHaveWork()) {
            host.onChores().run();
        }
        catchUp();
    }

    /** Sends those who wait to the next leader. */
    void end() {
        over = true;
        copying.end();
        Answer notLeader = host.notLeader().get();
        parking.wakeAll();
        for (Parking.Ticket ticket = parking.takeWoken(); ticket != null; ticket = parking.takeWoken()) {
            ticket.request().respond().accept(notLeader);
        }
        polls.refuseAll(notLeader);
    }

    private void decide(Parking.Ticket ticket) {
        for (Unfilled wanted = attempt(ticket); wanted != null; wanted = attempt(ticket)) {
            Refusal refusal = fill(wanted);
            if (refusal != null) {
                ticket.request().respond().accept(refusal.answer());
                return;
            }
        }
    }

    private @Nullable Refusal fill(Unfilled wanted) {
        try {
            return copying.fill(wanted) ? null : Refusal.waiting();
        } catch (RuntimeException e) {
            return Refusal.unexpected(e);
        }
    }

    /** Returns what must be copied first, or null if the request has been dealt with. */
    private @Nullable Unfilled attempt(Parking.Ticket ticket) {
        Transaction transaction = leadership.begin();
        Decision decision = new Decision(books, copying.watch(transaction), ticket);
        Guard guard = decision.guard();
        try {
            Answer answer = decision.make();
            if (guard.isBlocked()) {
                parking.park(ticket, guard.obstacle(), guard.retryAt());
            } else {
                commit(
                        transaction,
                        committed -> respond(
                                ticket,
                                decision,
                                committed ? answer : host.notLeader().get()));
            }
        } catch (Unsettled _) {
            settleThenDecide(ticket, decision);
        } catch (Unfilled wanted) {
            return wanted;
        } catch (RuntimeException e) {
            respond(ticket, decision, Refusal.unexpected(e).answer());
        }
        guard.toFence().forEach(this::fence);
        return null;
    }

    /** Nothing waits for a commit here, since each transaction reads those before it. */
    private void settleThenDecide(Parking.Ticket ticket, Decision dropped) {
        Backlog backlog = books.space().backlog();
        try {
            while (!backlog.isEmpty()) {
                Transaction transaction = leadership.begin();
                backlog.reportSome(transaction);
                commit(transaction, _ -> {});
            }
        } catch (RuntimeException e) {
            respond(ticket, dropped, Refusal.unexpected(e).answer());
            return;
        }
        decide(ticket);
    }

    private void respond(Parking.Ticket ticket, Decision decision, Answer answer) {
        Request request = ticket.request();
        if (request.message().hasRenewLease() && answer.hasReply()) {
            polls.accept(
                    request,
                    answer.getReply().getLease().getRenewed(),
                    books.nanoClock().getAsLong() - ticket.arrivedAt());
        } else {
            request.respond().accept(answer);
            decision.answered();
        }
    }

    private void fence(long session) {
        Transaction transaction = leadership.begin();
        if (books.sessions().end(transaction, session)) {
            LOG.warn("Fenced session {}: it was silent, or ignored a recall, for 10 s while others waited", session);
            commit(transaction, _ -> {});
        }
    }

    private void recalled(long session) {
        polls.recalled(session);
    }

    /** Does all that the latest event has made possible. An answer that is given on the way may lead back here. */
    private void catchUp() {
        if (catchingUp || over) {
            return;
        }
        copying.resume();
        catchingUp = true;
        try {
            boolean more = true;
            while (more) {
                polls.deliverRecalls();
                more = decideWoken() || stepUpkeep();
            }
        } catch (RuntimeException e) {
            LOG.error("Background work failed; it will be tried again", e);
        } finally {
            catchingUp = false;
        }
    }

    private boolean decideWoken() {
        Parking.Ticket ticket = parking.takeWoken();
        if (ticket != null) {
            decide(ticket);
        }
        return ticket != null;
    }

    /** One bounded step at a time, so that callers' changes pass between them. */
    private boolean stepUpkeep() {
        if (stepInFlight || !upkeep.hasWork()) {
            return false;
        }
        Transaction transaction = leadership.begin();
        upkeep.step(transaction); // It changes nothing that a snapshot copies, so it needs no watching.
        stepInFlight = true;
        commit(transaction, committed -> stepInFlight = !committed);
        return true;
    }

    private void commit(Transaction transaction, Consumer<Boolean> then) {
        leadership.commit(transaction, outcome -> {
            then.accept(outcome == Outcome.COMMITTED);
            if (outcome == Outcome.COMMITTED) {
                if (books.chores().takeNews()) {
                    host.onChores().run();
                }
                catchUp();
                host.onCommit().run();
            }
        });
    }
}
