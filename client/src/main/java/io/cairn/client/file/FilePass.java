package io.cairn.client.file;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.HeldToken;
import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Pass;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Open;
import io.cairn.protocol.wire.Permit;
import io.cairn.protocol.wire.Token;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Shows storage a file's token, and asks the shard for another only when that has expired or falls short. */
final class FilePass implements Pass {
    private final HeldInode held;
    private final Supplier<CompletableFuture<MetadataReply>> renew;
    private CompletableFuture<?> renewal = Futures.done();

    private FilePass(HeldInode held, Supplier<CompletableFuture<MetadataReply>> renew) {
        this.held = held;
        this.renew = renew;
    }

    /** @param renew gets a reply with the token that the client may have now, and lets the inode learn from it */
    static Pass of(Backend backend, HeldInode held, Supplier<CompletableFuture<MetadataReply>> renew) {
        return Audience.ADMINISTRATORS.includes(backend.identity()) ? Pass.NONE : new FilePass(held, renew);
    }

    /** For a file that is used without a session. */
    static Pass unnoticed(Backend backend, HeldInode held) {
        return of(backend, held, () -> held.askUnnoticed(backend, request(held)));
    }

    static MetadataRequest.Builder request(HeldInode held) {
        return MetadataRequest.newBuilder().setOpen(Open.newBuilder().setLocation(Locations.of(held.number)));
    }

    @Override
    public <T> CompletableFuture<T> show(Need need, Function<Token, CompletableFuture<T>> attempt) {
        HeldToken known = held.token();
        if (known != null && !known.expired && need.isCovered().test(known.permit)) {
            return send(known, attempt);
        }
        if (!renewal.isDone()) {
            return renewal.thenCompose(renewed -> show(need, attempt));
        }
        CompletableFuture<MetadataReply> asked = renew.get();
        renewal = asked;
        return asked.thenCompose(reply -> {
            HeldToken fresh = new HeldToken(reply.getToken());
            return need.isCovered().test(fresh.permit) ? send(fresh, attempt) : refuse(need, fresh.permit);
        });
    }

    private <T> CompletableFuture<T> send(HeldToken shown, Function<Token, CompletableFuture<T>> attempt) {
        return attempt.apply(shown.token).whenComplete((result, thrown) -> {
            HeldToken known = held.token();
            if (thrown != null
                    && CairnException.from(thrown).code() == ErrorCode.STALE_TOKEN
                    && known != null
                    && known.token.equals(shown.token)) {
                known.expired = true;
            }
        });
    }

    private static <T> CompletableFuture<T> refuse(Need need, Permit best) {
        return need.changes() || best.getRead()
                ? Futures.failed(ErrorCode.STALE_ERA, "the file has changed meanwhile")
                : Futures.failed(ErrorCode.EACCES, "permission denied");
    }
}
