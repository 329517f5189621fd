package io.cairn.node.trust;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Redeem;
import io.cairn.protocol.wire.TrustReply;
import io.cairn.protocol.wire.TrustRequest;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Asks the manager to record a user, an invitation or its use, and then adds the secret that only a node can give. */
public final class Registrar {
    private final ClusterKey key;
    private final Function<TrustRequest, CompletableFuture<TrustReply>> manager;

    public Registrar(ClusterKey key, Function<TrustRequest, CompletableFuture<TrustReply>> manager) {
        this.key = key;
        this.manager = manager;
    }

    /** Answers a caller who is known to be an administrator. */
    public void administer(Call call, TrustRequest request) throws CairnException {
        if (request.hasRedeem()) {
            throw new CairnException(ErrorCode.EPERM, "a node joins with a token");
        }
        TrustRequest signed =
                request.toBuilder().setCaller(call.caller().getCredential()).build();
        Futures.when(
                manager.apply(signed), reply -> call.reply(withSecret(reply)), failure -> call.fail(failure.failure()));
    }

    /** Answers {@code SERVICE_JOIN}, which only the holder of a token reaches. */
    public void redeem(Call call) throws CairnException {
        Redeem.Builder claim = call.request(Redeem.parser()).toBuilder()
                .setInvitation(call.caller().getInvitation());
        Futures.when(
                manager.apply(TrustRequest.newBuilder().setRedeem(claim).build()),
                _ -> call.reply(key.material()),
                failure -> call.fail(failure.failure()));
    }

    private TrustReply withSecret(TrustReply reply) {
        return reply.getIdentity().isEmpty()
                ? reply
                : reply.toBuilder()
                        .setSecret(key.secretOf(reply.getIdentity()).bytes())
                        .build();
    }
}
