package io.cairn.metadata.consult;

import static java.util.Objects.requireNonNullElse;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Paging;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Delivery;
import io.cairn.metadata.stored.Letter;
import java.util.List;

/** Stores letters to other shards until they are acknowledged, and lets each of theirs take effect once. */
public final class Mail {
    private static final int LETTERS_AT_ONCE = 64;

    private final Ids ids;
    private boolean mayHaveLetters = true;

    public Mail(Ids ids) {
        this.ids = ids;
    }

    public void post(Transaction transaction, int shard, Letter.Builder letter) {
        long number = ids.next(transaction);
        transaction.put(
                Tables.LETTERS, Key.of(shard, number), letter.setNumber(number).build());
        mayHaveLetters = true;
    }

    /** Whether any may have been posted, or left over, since this was last asked. */
    public boolean takeNews() {
        boolean news = mayHaveLetters;
        mayHaveLetters = false;
        return news;
    }

    public boolean hasNews() {
        return mayHaveLetters;
    }

    public void someAreLeft() {
        mayHaveLetters = true;
    }

    /** The shards that there are letters to. A new leader's map may lack some of them. */
    public static List<Integer> addressees(Reader reader) {
        return Paging.leadingNumbers(reader, Tables.LETTERS).stream()
                .map(Long::intValue)
                .toList();
    }

    /** The oldest letters to a shard. */
    public static List<Letter> to(Reader reader, int shard) {
        return reader.scan(Tables.LETTERS, Key.of(shard), null, LETTERS_AT_ONCE).stream()
                .map(Row::value)
                .toList();
    }

    public static void acknowledge(Transaction transaction, int shard, List<Letter> letters) {
        letters.forEach(letter -> transaction.delete(Tables.LETTERS, Key.of(shard, letter.getNumber())));
    }

    /** The letters that are new. The transaction must act on them all. */
    public static List<Letter> open(Transaction transaction, Delivery delivery) {
        Key sender = Key.of(delivery.getFrom());
        long last = requireNonNullElse(transaction.get(Tables.LETTERS_READ, sender), 0L);
        List<Letter> unread = delivery.getLettersList().stream()
                .filter(letter -> letter.getNumber() > last)
                .toList();
        if (!unread.isEmpty()) {
            transaction.put(Tables.LETTERS_READ, sender, unread.getLast().getNumber());
        }
        return unread;
    }
}
