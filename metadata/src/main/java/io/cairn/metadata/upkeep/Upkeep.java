package io.cairn.metadata.upkeep;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.space.Backlog;
import io.cairn.metadata.space.Records;
import io.cairn.metadata.span.Bypass;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.tree.Disposal;
import io.cairn.metadata.tree.Orphans;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a leader does unasked: it ends silent sessions, clears what ended ones held, purges orphans and trash, and adds up
 * totals. Each duty takes one bounded step at a time, so that callers' changes pass between them, and waits for no other.
 */
public final class Upkeep {
    private static final class Shift {
        private final Duty duty;
        private final Bypass bypass = new Bypass();
        private boolean stepping;

        /** Whether a step has failed since the last tick. */
        private boolean failed;

        Shift(Duty duty) {
            this.duty = duty;
        }
    }

    private final Books books;
    private final BiConsumer<Job, Consumer<Boolean>> runner;
    private final List<Shift> shifts;

    /** @param runner tries a job, and tells whether it was committed */
    public Upkeep(Books books, BiConsumer<Job, Consumer<Boolean>> runner) {
        this.books = books;
        this.runner = runner;
        this.shifts = Stream.<Duty>of(
                        new SessionClearing(books), this::reportTotals, this::reviewOrphans, new TrashPurging(books))
                .map(Shift::new)
                .toList();
    }

    /** Called each second. Returns whether it wrote anything. */
    public boolean tick(Transaction transaction) {
        for (Shift shift : shifts) {
            shift.failed = false;
            shift.bypass.reset();
        }
        boolean droppedLeases = books.capabilities().tick(transaction);
        boolean endedSessions = books.sessions().endSilent(transaction);
        books.orphans().review();
        books.space().tick();
        boolean storedClock = books.trash().tick(transaction);
        return droppedLeases || endedSessions || storedClock;
    }

    /** Returns whether a step was due, and has been started. */
    public boolean step() {
        for (Shift shift : shifts) {
            Job step = shift.stepping || shift.failed ? null : shift.duty.nextStep(shift.bypass);
            if (step != null) {
                shift.stepping = true;
                runner.accept(step, committed -> {
                    shift.stepping = false;
                    shift.failed = !committed;
                });
                return true;
            }
        }
        return false;
    }

    private @Nullable Job reportTotals(Bypass bypass) {
        Backlog backlog = books.space().backlog();
        return backlog.isDue() ? scope -> backlog.reportSome(scope.span(), bypass) : null;
    }

    /** Those that do not fit are due again at the next review. */
    private @Nullable Job reviewOrphans(Bypass bypass) {
        Orphans orphans = books.orphans();
        if (!orphans.anyDue()) {
            return null;
        }
        List<Long> due = orphans.takeDue();
        return scope -> {
            SpanningTransaction span = scope.span();
            span.lockOnMiss();
            Disposal disposal = scope.editor().disposal();
            List<Inode> unused = new ArrayList<>();
            due.forEach(number ->
                    bypass.attempt(number, () -> orphans.ifUnused(span, number).ifPresent(unused::add)));
            disposal.prepareToDestroy(unused);
            for (Inode orphan : unused) {
                if (disposal.hasRoom()) {
                    // The review of an earlier one may have changed the directory that it was in.
                    bypass.attempt(orphan.number(), () -> disposal.review(Records.inode(span, orphan.number())));
                }
            }
        };
    }
}
