package io.cairn.storage.chain;

import io.cairn.protocol.wire.ClientState;
import io.cairn.protocol.wire.KeptAnswer;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.RequestId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The head's view of what the group remembers of its clients, which makes a retry take effect once. */
final class Sessions {
    private static final int MAX_ANSWERS = 2048;

    private final Term term;
    private long sweptBelowEpoch;
    private @Nullable Long sweptTo;

    Sessions(Term term) {
        this.term = term;
    }

    /** The client's record. One that begins now cannot vouch for what the group has forgotten before. */
    ClientState of(RequestId id) {
        ClientState client = term.copy.client(id.getClient());
        if (client.getAnswersCount() > 0) {
            return client;
        }
        long forgotten = Math.max(term.copy.forgottenEpoch, term.group.getLostEpoch());
        return client.toBuilder().setForgottenEpoch(forgotten).build();
    }

    static @Nullable KeptAnswer answerTo(RequestId id, ClientState client) {
        for (KeptAnswer answer : client.getAnswersList()) {
            if (answer.getSequence() == id.getSequence()) {
                return answer;
            }
        }
        return null;
    }

    /** Whether a mutation that has no answer may have had one. */
    static boolean isForgotten(Mutation mutation, ClientState client) {
        return mutation.getId().getSequence() < client.getConfirmedBelow()
                || (client.getForgottenEpoch() > 0 && mutation.getFirstEpoch() <= client.getForgottenEpoch());
    }

    /** The oldest request always has room, since the client can confirm nothing until that is answered. */
    static boolean hasRoom(RequestId id, ClientState client) {
        return client.getAnswersCount() < MAX_ANSWERS
                || id.getConfirmedBelow() > client.getConfirmedBelow()
                || id.getSequence() == client.getConfirmedBelow();
    }

    ClientState withAnswer(ClientState client, RequestId id, KeptAnswer given) {
        long confirmedBelow = Math.max(client.getConfirmedBelow(), id.getConfirmedBelow());
        ClientState.Builder next = ClientState.newBuilder()
                .setClient(client.getClient())
                .setForgottenEpoch(client.getForgottenEpoch())
                .setConfirmedBelow(confirmedBelow)
                .setHeardEpoch(term.host.map.epoch());
        for (KeptAnswer answer : client.getAnswersList()) {
            if (answer.getSequence() >= confirmedBelow) {
                next.addAnswers(answer);
            }
        }
        return next.addAnswers(given.toBuilder().setSequence(id.getSequence())).build();
    }

    /** The long-silent clients on the next page of a sweep, if one is due. */
    List<ClientState> nextSilent() {
        long below = term.host.silentBelowEpoch;
        if (below == sweptBelowEpoch) {
            return List.of();
        }
        List<ClientState> page = term.copy.clients(sweptTo);
        if (page.isEmpty()) {
            sweptBelowEpoch = below;
        }
        sweptTo = page.isEmpty() ? null : page.getLast().getClient();
        return page.stream().filter(client -> client.getHeardEpoch() < below).toList();
    }
}
