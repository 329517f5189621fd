package io.cairn.metadata.space;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Debt;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Question;
import io.cairn.protocol.wire.Totals;

/**
 * Keeps the totals in step with one transaction. A change is charged to its own directory alone, and reaches those above
 * through the {@link Backlog}.
 */
public final class Ledger {
    private final Transaction transaction;
    private final SpanningTransaction span;
    private final Space space;
    private final Demands demands;

    public Ledger(Transaction transaction, SpanningTransaction span, Space space, Demands demands) {
        this.span = span;
        this.transaction = transaction;
        this.space = space;
        this.demands = demands;
    }

    /** For an inode that has come to its place. */
    public void enter(Inode inode) {
        charge(inode.home(), Weights.of(inode), inode.place().isOrphan() ? 1 : 0);
    }

    /** For an inode that has left its place, as it was stored there. */
    public void leave(Inode inode) {
        charge(
                inode.home(),
                Weights.minus(Weights.NOTHING, Weights.of(inode)),
                inode.place().isOrphan() ? -1 : 0);
    }

    /** For a file that is about to be stored again where it is. Gives what to store. */
    public Inode update(Inode file) {
        Inode before = new Inode(
                file.place(),
                requireNonNull(transaction.get(Tables.ENTRIES, file.place().key())));
        if (before.attributes().getSize() == file.attributes().getSize()) {
            return file;
        }
        Inode counted = file.stored().getUncounted()
                ? file.with(file.stored().toBuilder().clearUncounted())
                : file;
        charge(file.home(), Weights.minus(Weights.of(counted), Weights.of(before)), 0);
        return counted;
    }

    /** Counts a name that joins, or leaves, a directory's trash. */
    public void countRemains(long directory, int change) {
        charge(directory, Weights.NOTHING, change);
    }

    /** Holds a file against the quotas of a directory that gives it a further name, and may come to count it. */
    public void foresee(Inode file, long directory) {
        demand(file.home(), Load.of(Weights.minus(Weights.NOTHING, Weights.of(file))));
        demand(directory, Load.of(Weights.of(file)));
    }

    /** Holds an inode against the quotas of a directory that it will enter later. */
    public void foreseeArrival(Inode inode) {
        demand(inode.home(), Load.of(Weights.of(inode)));
    }

    /** Takes what another shard owed a directory. If that has moved on, so does the debt. */
    public void receive(long directory, Debt debt) {
        demands.hops = Math.max(demands.hops, debt.getHops());
        book(directory, debt.getTotals(), -debt.getReleased());
    }

    /** Holds one more file against a directory's quotas. */
    public void foreseeFileIn(long directory) {
        demand(directory, new Load(0, 1));
    }

    public Rules rulesOf(long directory) {
        return demands.hasReshaped ? Rules.of(transaction, directory) : space.rulesOf(transaction, directory);
    }

    /** For a new directory, whose number will be handed out again if the transaction is dropped. */
    public void directoryMade() {
        demands.hasReshaped = true;
    }

    /** For a new policy, or a directory that has come under another parent. */
    public void rulesChanged() {
        demands.hasReshaped = true;
        space.forgetRules();
    }

    /** Call it before the transaction changes anything. If it returns, the totals have every earlier change. */
    public void requireSettled() {
        if (!span.isAlone()) {
            Questions.askSelf(span, Question.newBuilder().setSettle(true));
        } else if (!space.backlog().isEmpty()) {
            throw new Unsettled();
        }
    }

    void demand(long directory, Load load) {
        if (!demands.hasCharged) {
            demands.hasCharged = true;
            demands.doubt = space.backlog().isEmpty() ? null : space.backlog().growth();
        }
        for (long quota : rulesOf(directory).quotas()) {
            Demands.Demand before = demands.byQuota.get(quota);
            demands.byQuota.put(
                    quota,
                    before == null
                            ? new Demands.Demand(Records.inode(transaction, quota), load)
                            : new Demands.Demand(
                                    before.directory(), before.load().plus(load)));
        }
    }

    private void charge(long number, Totals change, int remains) {
        if (number <= 0) {
            return;
        }
        demand(number, Load.of(change));
        book(number, change, remains);
    }

    /** A directory may hear late that it has fewer remains. It must not hear late of more, or it could go before them. */
    private void book(long number, Totals change, long remains) {
        if (span.isAlone() || span.owns(number)) {
            space.backlog().charge(transaction, withRemains(number, remains), change, demands.hops);
            return;
        }
        long released = Math.max(-remains, -Debts.releasedFrom(transaction, number));
        space.debts().add(transaction, number, change, released, demands.hops);
        if (remains + released > 0) {
            Inode directory = withRemains(number, remains + released);
            transaction.put(Tables.ENTRIES, directory.place().key(), directory.stored());
        }
    }

    private Inode withRemains(long number, long change) {
        Inode directory = Records.inode(transaction, number);
        EntryRecord record = directory.stored();
        return change == 0 ? directory : directory.with(record.toBuilder().setRemains(record.getRemains() + change));
    }
}
