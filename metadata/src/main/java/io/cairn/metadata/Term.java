package io.cairn.metadata;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.council.Consulting;
import io.cairn.metadata.errand.Copying;
import io.cairn.metadata.errand.Errands;
import io.cairn.metadata.errand.Jobs;
import io.cairn.metadata.errand.Parking;
import io.cairn.metadata.errand.Polls;
import io.cairn.metadata.host.Loop;
import io.cairn.metadata.host.PeerLine;
import io.cairn.metadata.move.IndexingLeadership;
import io.cairn.metadata.move.Mover;
import io.cairn.metadata.operation.MoveSteps;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.span.Hand;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.tree.Changes;
import io.cairn.metadata.upkeep.Upkeep;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.Restores;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One leadership. It hands requests and background work to {@link Errands}, and after each event does whatever that has
 * made possible.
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

    private final Books books;
    private final Polls polls;
    private final Upkeep upkeep;
    private final Copying copying;
    private final PeerLine line;
    private final Errands errands;
    private final Mover mover;
    private final Consulting consulting;

    private boolean catchingUp;
    private boolean over;

    private Term(MetadataShard.Settings settings, Leadership plain, Loop loop, Host host) {
        this.leadership = new IndexingLeadership(plain, this::moveQueued);
        this.host = host;
        this.line = new PeerLine(
                settings.id(), settings.peers(), this::consult, loop, leadership, this::commit, this::catchUp);
        Parking parking = new Parking(loop, settings.nanoClock(), this::catchUp);
        this.books = Books.open(
                settings.id(),
                leadership.term(),
                line,
                parking,
                this::recalled,
                settings.tokens(),
                settings.wallClock(),
                settings.nanoClock());
        this.polls = new Polls(loop, books.capabilities().leases());

        this.copying = new Copying(books.copies(), loop, leadership, this::commit);
        this.errands = new Errands(leadership, books, parking, copying, polls, this::commit, host.notLeader());
        this.upkeep = new Upkeep(books, errands::run);
        this.mover = new Mover(
                new Mover.Host(
                        settings.id(),
                        settings.peers()::count,
                        settings.nanoClock(),
                        (nanos, task) -> loop.after(nanos, () -> unlessOver(task))),
                leadership,
                books.popularity(),
                (work, done) -> run(
                        scope -> work.attempt(MoveSteps.siteOf(scope)),
                        committed -> unlessOver(() -> done.accept(committed))));
        this.consulting = new Consulting(
                books, new Jobs(errands, loop, this::catchUp), line, loop, leadership.term(), settings.onSnapshot());
    }

    /** Formats a new shard. */
    static Term begin(MetadataShard.Settings settings, Leadership leadership, Loop loop, Host host) throws Refusal {
        Term term = new Term(settings, leadership, loop, host);
        Transaction transaction = term.leadership.begin();
        if (!Tables.isFormatted(transaction)) {
            Tables.format(transaction);
            if (settings.id() == Defaults.ROOT_SHARD) {
                term.makeRoot(term.books.links().begin(transaction, new Hand()), settings.rootOwner());
            } else if (Restores.rangeOf(settings.peers().epoch()) > 0) {
                // The disks may have objects of a shard that had this number before a restore.
                term.books
                        .ids()
                        .skipTo(transaction, Restores.rangeOf(settings.peers().epoch()));
            }
        }
        term.books.load(transaction);
        term.copying.finishLinking();
        term.commit(transaction, _ -> {});
        term.mover.wake();
        return term;
    }

    Mover mover() {
        return mover;
    }

    boolean isCongested() {
        return leadership.isCongested();
    }

    void serve(Request request) {
        MetadataRequest message = request.message();
        if (message.hasConsult()) {
            consult(message, request.respond());
        } else {
            errands.serve(message.hasMakeSnapshot() ? consulting.announcing(request) : request);
        }
        catchUp();
    }

    /** As {@link Errands#run}. */
    void run(Job job, Consumer<Boolean> done) {
        errands.run(job, done);
        catchUp();
    }

    void tick() {
        books.links().tick();
        consulting.tick();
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
        consulting.end();
        line.end();
        errands.end();
        polls.refuseAll(host.notLeader().get());
    }

    private void makeRoot(SpanningTransaction span, Identity owner) {
        Guard guard = new Guard(books.capabilities(), span, 0, books.nanoClock().getAsLong());
        books.editor(span, span, guard, new Changes()).addRoot(books.ids().next(span), owner);
    }

    private void unlessOver(Runnable task) {
        if (!over) {
            task.run();
        }
    }

    private void moveQueued() {
        mover.wake();
    }

    private void consult(MetadataRequest question, Consumer<Answer> respond) {
        consulting.serve(question, respond);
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
        consulting.resume();
        catchingUp = true;
        try {
            boolean more = true;
            while (more) {
                polls.deliverRecalls();
                more = errands.decideWoken() || upkeep.step();
            }
        } catch (RuntimeException e) {
            LOG.error("Background work failed; it will be tried again", e);
        } finally {
            catchingUp = false;
        }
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
