package io.cairn.metadata.span;

import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Inquiry;
import io.cairn.metadata.stored.Party;
import io.cairn.metadata.stored.PeerRequest;
import java.time.Duration;

/** Asks the coordinators of locks that have been held for long whether they still mean to commit. */
final class Inquiries {
    private static final Duration PATIENCE = Duration.ofMillis(500);
    private static final Duration PERIOD = Duration.ofMillis(250);

    private final Links links;
    private boolean scheduled;

    Inquiries(Links links) {
        this.links = links;
    }

    void resume() {
        if (!scheduled && !links.latches.isEmpty()) {
            scheduled = true;
            links.line.after(PERIOD, () -> {
                scheduled = false;
                links.latches.olderThan(PATIENCE).forEach(this::ask);
                resume();
            });
        }
    }

    private void ask(Latches.Grant grant) {
        Party party = grant.intent().getParty();
        Inquiry.Builder inquiry =
                Inquiry.newBuilder().setParty(party).setParticipant(links.self).setTicket(grant.ticket());
        links.line.call(party.getShard(), PeerRequest.newBuilder().setInquiry(inquiry), answer -> {
            Latches.Grant now = links.latches.of(party);
            if (now != null
                    && now.ticket() == grant.ticket()
                    && Participant.unwrap(answer.getReply()).getAborted()) {
                Transaction transaction = links.line.begin();
                transaction.delete(Tables.INTENTS, Key.of(now.ticket()));
                links.unlock(now.intent());
                links.line.commit(transaction, () -> {});
            }
        });
    }
}
