package io.cairn.metadata;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.Defaults;
import java.util.Optional;
import java.util.function.Consumer;

/** One leadership: decides each request in a transaction, and answers when all that it rests on is committed. */
final class Term {
    private final Leadership leadership;
    private final ChoreQueue chores;
    private final Sessions sessions;
    private final Books books;
    private final Runnable onChores;
    private final Runnable onCommit;
    private boolean clearing;

    private Term(MetadataShard.Settings settings, Leadership leadership, Runnable onChores, Runnable onCommit) {
        this.leadership = leadership;
        this.books = Books.open(settings);
        this.chores = books.chores();
        this.sessions = books.sessions();
        this.onChores = onChores;
        this.onCommit = onCommit;
    }

    /** Formats a new shard. {@code onCommit} runs whenever congestion may have eased. */
    static Term begin(MetadataShard.Settings settings, Leadership leadership, Runnable onChores, Runnable onCommit)
            throws Refusal {
        Term term = new Term(settings, leadership, onChores, onCommit);
        Transaction transaction = leadership.begin();
        if (!Tables.isFormatted(transaction)) {
            Tables.format(transaction);
            if (settings.id() == Defaults.ROOT_SHARD) {
                term.books
                        .editor(transaction, new Changes())
                        .addRoot(term.books.ids().next(transaction), settings.rootOwner());
            }
        }
        term.sessions.load(transaction);
        term.commitInBackground(transaction);
        return term;
    }

    boolean isCongested() {
        return leadership.isCongested();
    }

    /** The answer is empty if leadership is lost first. */
    void serve(Request request, Consumer<Optional<Answer>> respond) {
        Transaction transaction = leadership.begin();
        try {
            Answer answer = new Decision(books, transaction, request).make();
            commit(transaction, committed -> respond.accept(committed ? Optional.of(answer) : Optional.empty()));
        } catch (RuntimeException e) {
            respond.accept(Optional.of(Refusal.unexpected(e).answer()));
        }
    }

    void tick() {
        Transaction transaction = leadership.begin();
        if (sessions.endSilent(transaction)) {
            commitInBackground(transaction);
        }
        if (chores.mayHaveWork()) {
            onChores.run();
        }
        clearEndedSessions();
    }

    /** One bounded step at a time, so that callers' changes pass between them. */
    private void clearEndedSessions() {
        if (!clearing && sessions.hasEnded()) {
            Transaction transaction = leadership.begin();
            sessions.clearSome(transaction);
            clearing = true;
            commit(transaction, _ -> clearing = false);
        }
    }

    private void commitInBackground(Transaction transaction) {
        commit(transaction, _ -> {});
    }

    private void commit(Transaction transaction, Consumer<Boolean> then) {
        leadership.commit(transaction, outcome -> {
            then.accept(outcome == Outcome.COMMITTED);
            if (outcome == Outcome.COMMITTED) {
                if (chores.takeNews()) {
                    onChores.run();
                }
                clearEndedSessions();
                onCommit.run();
            }
        });
    }
}
