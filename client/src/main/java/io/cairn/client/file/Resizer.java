package io.cairn.client.file;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Claim.CLAIM_NONE;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.BeginTruncate;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.concurrent.CompletableFuture;

/** Sets one file's size, in its writer's turns. */
final class Resizer {
    private final Holder holder;
    private final HeldInode held;
    private final FileWriter writer;
    private final FileClaim claim;

    Resizer(Holder holder, HeldInode held, FileWriter writer) {
        this.holder = holder;
        this.held = held;
        this.writer = writer;
        this.claim = writer.claim;
    }

    CompletableFuture<Void> truncate(Ticket ticket, long size) {
        // Two writers that each waited for the other's claim would wait for ever.
        return writer.inTurn(() -> writer.settle(claim.claim() == CLAIM_BUFFER ? null : CLAIM_NONE)
                .thenCompose(settled -> claim.confess())
                .thenCompose(confessed -> resize(ticket, size)));
    }

    CompletableFuture<Void> extend(Ticket ticket, long size) {
        return writer.inTurn(() -> writer.obtain(CLAIM_BUFFER, 0)
                .thenCompose(claimed -> ticket.check())
                .thenCompose(usable -> size <= claim.size()
                        ? Futures.done()
                        : writer.settle(null).thenCompose(settled -> resize(ticket, size))));
    }

    /** For a file in which everything is committed, and on which this client has BUFFER or no claim. */
    private CompletableFuture<Void> resize(Ticket ticket, long size) {
        return writer.unsynced.orLoseOn(
                ErrorCode.UNAVAILABLE,
                holder.leasedToWrite(held.number)
                        .thenCompose(leased -> begin(ticket, size))
                        .thenCompose(begun -> {
                            held.dropData();
                            claim.adoptState(begun);
                            return claim.objects.finishTruncate(begun.getContent());
                        }));
    }

    /** It goes out in the session that the ticket was good in, so it cannot outlive that session's locks. */
    private CompletableFuture<MetadataReply> begin(Ticket ticket, long size) {
        MetadataRequest.Builder request = MetadataRequest.newBuilder()
                .setBeginTruncate(BeginTruncate.newBuilder()
                        .setLocation(Locations.of(held.number))
                        .setSize(size));
        held.resizing = true;
        return holder.inSession(
                        request,
                        owner -> ticket.check().thenCompose(usable -> {
                            held.dropData();
                            return holder.change(owner, request);
                        }))
                .whenComplete((reply, failure) -> held.resizing = false);
    }
}
