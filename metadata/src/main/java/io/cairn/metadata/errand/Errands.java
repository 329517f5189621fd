package io.cairn.metadata.errand;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.host.Committer;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.space.Backlog;
import io.cairn.metadata.space.Unsettled;
import io.cairn.metadata.span.Coordinator;
import io.cairn.metadata.span.Detour;
import io.cairn.metadata.span.Hand;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Unfilled;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.watch.Descriptions;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tries each request, and each job of the background, until it commits. Between two tries it gets what the first found
 * missing: part of a snapshot, exact totals, another shard's rows, or the end of somebody's hold.
 */
public final class Errands {
    private static final Identity BACKGROUND =
            Identity.newBuilder().setName("node").setNode(true).build();

    private final Leadership leadership;
    private final Books books;
    private final Coordinator coordinator;
    private final Parking parking;
    private final Detours detours;
    private final Copying copying;
    private final Polls polls;
    private final Committer committer;
    private final Supplier<Answer> notLeader;

    /** One that the last request did not need, as most do not. */
    private @Nullable Hand spare;

    private boolean over;

    public Errands(
            Leadership leadership,
            Books books,
            Parking parking,
            Copying copying,
            Polls polls,
            Committer committer,
            Supplier<Answer> notLeader) {
        this.leadership = leadership;
        this.books = books;
        this.coordinator = books.links().coordinator();
        this.parking = parking;
        this.detours = new Detours(leadership, books, parking, this::decide);
        this.copying = copying;
        this.polls = polls;
        this.committer = committer;
        this.notLeader = notLeader;
    }

    public void serve(Request request) {
        decide(ticket(request, null));
    }

    /**
     * Call it outside any try. {@code done} is told true once the job is committed, and false if it was refused, has
     * waited too long or outlived the term. That may be before this returns.
     */
    public void run(Job job, Consumer<Boolean> done) {
        start(job, answer -> done.accept(answer.hasReply()));
    }

    /** Returns whether any had been woken. */
    public boolean decideWoken() {
        Parking.Ticket ticket = parking.takeWoken();
        if (ticket != null) {
            decide(ticket);
        }
        return ticket != null;
    }

    /** Sends those who wait to the next leader.  */
    public void end() {
        over = true;
        detours.end(notLeader.get());
    }

    private void start(Job job, Consumer<Answer> respond) {
        if (over) {
            respond.accept(notLeader.get());
        } else {
            decide(ticket(new Request(BACKGROUND, MetadataRequest.getDefaultInstance(), respond), job));
        }
    }

    private Parking.Ticket ticket(Request request, @Nullable Job job) {
        Hand hand = spare == null ? new Hand() : spare;
        spare = null;
        return parking.ticket(request, job, hand);
    }

    private void decide(Parking.Ticket ticket) {
        boolean again = true;
        while (again) {
            again = attempt(ticket);
        }
    }

    /** Returns whether the next try is due at once. Otherwise the ticket has been answered, or will come back. */
    private boolean attempt(Parking.Ticket ticket) {
        Transaction transaction = leadership.begin();
        SpanningTransaction span = books.links().begin(transaction, ticket.hand());
        Decision decision = new Decision(books, span, ticket);
        Guard guard = decision.guard();
        RuntimeException thrown = null;
        try {
            Answer answer = decision.make();
            if (!guard.isBlocked()) {
                Runnable finish = coordinator.seal(span);
                if (ticket.hand().isUnused()) {
                    spare = ticket.hand();
                }
                committer.commit(transaction, committed -> {
                    if (committed) {
                        finish.run();
                    }
                    respond(ticket, decision, committed ? answer : notLeader.get());
                });
                guard.blockage().toFence().forEach(this::fence);
                return false;
            }
        } catch (RuntimeException e) {
            thrown = e;
        }
        decision.answered(); // Whatever it granted will never be sent, and must hold back no recall.
        guard.blockage().toFence().forEach(this::fence);
        try {
            return recover(ticket, guard, thrown);
        } catch (RuntimeException e) {
            detours.refuse(ticket, Refusal.unexpected(e));
            return false;
        }
    }

    /** Returns whether the next try is due at once. */
    private boolean recover(Parking.Ticket ticket, Guard guard, @Nullable RuntimeException thrown) {
        if (thrown == null || (thrown instanceof Detour && guard.isBlocked())) {
            detours.awaitSessions(ticket, guard.blockage());
            return false;
        }
        return switch (thrown) {
            case Unsettled _ -> settle(ticket);
            case Unfilled wanted -> fill(ticket, wanted);
            case Detour detour -> detours.take(ticket, detour);
            default -> throw thrown;
        };
    }

    private boolean fill(Parking.Ticket ticket, Unfilled wanted) {
        if (books.copies().isSpread()) {
            return detours.take(ticket, Questions.toFill(books.links().shard(), wanted.place()));
        }
        boolean filled = copying.fill(wanted);
        if (!filled) {
            detours.refuse(ticket, Refusal.waiting());
        }
        return filled;
    }

    /** Nothing waits for a commit here, since each transaction reads those before it. */
    private boolean settle(Parking.Ticket ticket) {
        Backlog backlog = books.space().backlog();
        while (!backlog.isEmpty()) {
            CompletableFuture<Answer> step = new CompletableFuture<>();
            start(
                    scope -> {
                        backlog.reportSome(scope.span());
                        scope.span().onSealed(() -> step.complete(Answer.getDefaultInstance()));
                    },
                    step::complete);
            if (!step.isDone()) {
                detours.pause(ticket);
                return false;
            }
            if (step.resultNow().hasFailure()) {
                detours.refuse(ticket, step.resultNow());
                return false;
            }
        }
        return true;
    }

    private void respond(Parking.Ticket ticket, Decision decision, Answer answer) {
        Request request = ticket.request();
        if (request.message().hasRenewLease() && answer.hasReply()) {
            polls.accept(
                    request, answer.getReply().getLease(), books.nanoClock().getAsLong() - ticket.arrivedAt());
        } else {
            request.respond().accept(answer);
            decision.answered();
        }
    }

    private void fence(long session) {
        Transaction transaction = leadership.begin();
        if (books.sessions().end(transaction, session)) {
            String client = Descriptions.of(Tracing.clientOf(transaction, session));
            committer.commit(transaction, committed -> {
                if (committed) {
                    Events.CLIENT.warn("Fenced a client of " + client
                            + ": it was silent, or ignored a recall, for 10 s while others waited");
                }
            });
        }
    }
}
