package io.cairn.metadata.session;

import static io.cairn.protocol.wire.ErrorCode.FORGOTTEN;
import static io.cairn.protocol.wire.ErrorCode.MALFORMED;

import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.stored.SessionRecord;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.RequestId;

/**
 * Makes a change run once. Its answer is written in the same transaction, so a retry reads it, from any leader. If it is
 * still in flight, having read it makes the retry wait for the same commit.
 */
public final class Answers {
    /** How many answers a session keeps. Beyond that the oldest are forgotten, confirmed or not. */
    static final int WINDOW = 32_768;

    private static final int FORGOTTEN_AT_ONCE = 4096;
    private static final long MAX_SEQUENCE = 1L << 62;

    /** Decides a request, writing to the transaction that it was made for. */
    @FunctionalInterface
    public interface Attempt {
        MetadataReply.Builder make() throws Refusal;
    }

    private Answers() {}

    /** A refusal leaves the transaction with no writes. */
    public static Answer attempt(Transaction transaction, Attempt attempt) {
        try {
            return Answer.newBuilder().setReply(attempt.make()).build();
        } catch (Refusal refusal) {
            transaction.discardWrites();
            return refusal.answer();
        }
    }

    public static Answer once(Transaction transaction, RequestId id, SessionRecord session, Attempt attempt)
            throws Refusal {
        long sequence = id.getSequence();
        if (sequence < 1 || sequence > MAX_SEQUENCE || id.getConfirmedBelow() < 0) {
            throw new Refusal(MALFORMED, "the request's sequence is out of range");
        }
        long mark = Math.max(Math.max(session.getConfirmedBelow(), id.getConfirmedBelow()), sequence - WINDOW + 1);
        if (sequence < mark) {
            throw new Refusal(FORGOTTEN, "the answer to this request is no longer kept");
        }
        Key key = Key.of(id.getClient(), sequence);
        Answer first = sequence > session.getHighest() ? null : transaction.get(Tables.ANSWERS, key);
        if (first != null) {
            return first.hasReply()
                    ? first.toBuilder()
                            .setReply(first.getReply().toBuilder().setReplayed(true))
                            .build()
                    : first;
        }
        Answer answer = attempt(transaction, attempt);
        SessionRecord.Builder trimmed = forgetBelow(transaction, id.getClient(), session, mark);
        trimmed.setHighest(Math.max(session.getHighest(), sequence));
        transaction.put(Tables.SESSIONS, Key.of(id.getClient()), trimmed.build());
        transaction.put(Tables.ANSWERS, key, answer);
        return answer;
    }

    /** Deletes a bounded number of the oldest answers. The caller stores the result. */
    static SessionRecord.Builder forgetSome(Transaction transaction, long id, SessionRecord session) {
        return forgetBelow(transaction, id, session, session.getConfirmedBelow() + FORGOTTEN_AT_ONCE);
    }

    private static SessionRecord.Builder forgetBelow(
            Transaction transaction, long id, SessionRecord session, long mark) {
        long end = Math.min(mark, session.getHighest() + 1);
        for (long sequence = session.getConfirmedBelow(); sequence < end; sequence++) {
            transaction.delete(Tables.ANSWERS, Key.of(id, sequence));
        }
        return session.toBuilder().setConfirmedBelow(mark);
    }
}
