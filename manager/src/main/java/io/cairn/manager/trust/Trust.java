package io.cairn.manager.trust;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Reader;
import io.cairn.manager.map.Ledger;
import io.cairn.manager.member.Reports;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.TrustReply;
import io.cairn.protocol.wire.TrustRequest;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Answers {@link TrustRequest}s for one term of the manager, on its executor. It never sees a secret. */
public final class Trust {
    private final Ledger ledger;
    private final Users users;
    private final Invitations invitations;

    /**
     * @param isHeard whether a node has reported lately
     * @param plan commits the ledger's draft
     */
    public Trust(
            Leadership leadership,
            Ledger ledger,
            Reports reports,
            Predicate<String> isHeard,
            Runnable plan,
            LongSupplier nanoClock) {
        this.ledger = ledger;
        this.users = new Users(leadership, ledger, new Confirmations(reports, isHeard), plan);
        this.invitations = new Invitations(leadership, nanoClock);
    }

    public static boolean holdsInvitations(int table) {
        return table == Invitations.INVITATIONS.id();
    }

    /** The number of each user's last credential, revoked or not. */
    public static List<Long> credentialsIn(Reader reader) {
        return Users.all(reader).values().stream()
                .map(user -> user.getIdentity().getCredential())
                .toList();
    }

    /** A refusal too is sent only once all that it rests on is committed. */
    public void answer(TrustRequest request, Call call, Supplier<Failure> notLeader) {
        Runnable answer = prepare(request, call);
        invitations.saveClock(outcome -> {
            if (outcome == Outcome.COMMITTED) {
                answer.run();
            } else {
                call.fail(notLeader.get());
            }
        });
    }

    /** Call it several times a second. */
    public void tick() {
        invitations.expire();
    }

    private Runnable prepare(TrustRequest request, Call call) {
        try {
            TrustReply reply = decide(request);
            return () -> call.reply(reply);
        } catch (CairnException refusal) {
            return () -> call.fail(refusal.failure());
        }
    }

    private TrustReply decide(TrustRequest request) throws CairnException {
        if (users.isRevoked(request.getCaller())) {
            throw new CairnException(ErrorCode.UNAUTHENTICATED, "your credential has been revoked.");
        }
        TrustReply.Builder reply = TrustReply.newBuilder();
        switch (request.getOperationCase()) {
            case ADD_USER -> reply.setIdentity(users.add(request.getAddUser()).toByteString());
            case LIST_USERS -> reply.addAllUsers(users.current());
            case REVOKE_USER -> users.revoke(request.getRevokeUser().getName(), request.getCaller());
            case INVITE ->
                reply.setIdentity(invitations.make(request.getInvite()).toByteString());
            case REDEEM ->
                invitations.redeem(request.getRedeem(), ledger.draft().map());
            case WITHDRAW -> invitations.withdraw(request.getWithdraw());
            case OPERATION_NOT_SET ->
                throw new CairnException(ErrorCode.MALFORMED, "the manager does not know this request");
        }
        return reply.build();
    }
}
