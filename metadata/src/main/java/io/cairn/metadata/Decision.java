package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.MALFORMED;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RequestId;

/** One try at one request, in one transaction. */
final class Decision {
    private final Books books;
    private final Transaction transaction;
    private final Caller caller;
    private final MetadataRequest request;
    private final Changes changes = new Changes();

    Decision(Books books, Transaction transaction, Request request) {
        this.books = books;
        this.transaction = transaction;
        this.caller = request.caller();
        this.request = request.message();
    }

    Answer make() {
        try {
            Answer answer = run(Operation.of(request));
            if (request.getHolder() == 0 || !answer.hasReply()) {
                return answer;
            }
            MetadataReply.Builder reply = answer.getReply().toBuilder();
            changes.describe(reply);
            return Answer.newBuilder().setReply(reply).build();
        } catch (Refusal refusal) {
            return refusal.answer();
        }
    }

    private Answer run(Operation operation) throws Refusal {
        RequestId id = request.getId();
        books.sessions().heard(id.getClient(), caller);
        Answers.Attempt attempt =
                () -> operation.step().run(new Scope(books, transaction, caller, id.getClient(), changes));
        if (operation.kind() == Operation.Kind.REPEATABLE) {
            return Answers.attempt(transaction, attempt);
        }
        if (!request.hasId()) {
            throw new Refusal(MALFORMED, "this change needs a request id");
        }
        return Answers.once(transaction, id, books.sessions().require(transaction, id.getClient(), caller), attempt);
    }
}
