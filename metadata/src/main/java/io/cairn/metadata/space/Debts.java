package io.cairn.metadata.space;

import static java.util.Objects.requireNonNullElse;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.consult.Mail;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Debt;
import io.cairn.metadata.stored.Letter;
import io.cairn.protocol.wire.Totals;
import java.util.List;

/** What this shard has yet to tell directories in other shards. Changes to totals commute, so they may take any way. */
public final class Debts {
    private static final int POSTED_AT_ONCE = 32;

    private boolean mayHaveAny = true;

    public boolean hasNews() {
        return mayHaveAny;
    }

    /** Whether any may have been made, or left over, since this was last asked. */
    public boolean takeNews() {
        boolean news = mayHaveAny;
        mayHaveAny = false;
        return news;
    }

    public void someAreLeft() {
        mayHaveAny = true;
    }

    /** Turns some debts into letters. Gives the directory to go on after, or 0 at the end. */
    public static long postSome(SpanningTransaction span, Mail mail, long after) {
        Transaction local = span.local();
        List<Row<Debt>> rows = local.scan(Tables.DEBTS, Key.EMPTY, Key.of(after), POSTED_AT_ONCE);
        for (Row<Debt> row : rows) {
            long directory = row.key().longAt(0);
            int shard = span.shardOfInode(directory);
            local.delete(Tables.DEBTS, row.key());
            // One that is gone was empty, so all that it was still owed adds up to nothing.
            if (shard != 0) {
                Debt.Builder debt = row.value().toBuilder().setHops(row.value().getHops() + 1);
                mail.post(local, shard, Letter.newBuilder().setInode(directory).setDebt(debt));
            }
        }
        return rows.size() < POSTED_AT_ONCE ? 0 : rows.getLast().key().longAt(0);
    }

    static long releasedFrom(Reader reader, long directory) {
        return to(reader, directory).getReleased();
    }

    void add(Transaction transaction, long directory, Totals change, long released, int hops) {
        Debt before = to(transaction, directory);
        Debt after = Debt.newBuilder()
                .setTotals(Weights.plus(before.getTotals(), change))
                .setReleased(before.getReleased() + released)
                .setHops(Math.max(before.getHops(), hops))
                .build();
        if (after.getReleased() == 0 && after.getTotals().equals(Weights.NOTHING)) {
            transaction.delete(Tables.DEBTS, Key.of(directory));
        } else {
            transaction.put(Tables.DEBTS, Key.of(directory), after);
            mayHaveAny = true;
        }
    }

    private static Debt to(Reader reader, long directory) {
        return requireNonNullElse(reader.get(Tables.DEBTS, Key.of(directory)), Debt.getDefaultInstance());
    }
}
