package io.cairn.client.capability;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Lease;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Recall;
import io.cairn.protocol.wire.RenewLease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Keeps a session's lease by a long poll, which also brings the recalls. It rests while nothing is held. */
final class LeaseKeeper {
    private static final long LEASE_NANOS = Duration.ofSeconds(2).toNanos();
    /** With less than this left, a renewal that the leader held back would come too late. */
    private static final long URGENT_NANOS = Duration.ofMillis(750).toNanos();

    /** Whoever the lease is kept for. */
    interface Tenant {
        boolean holdsAnything();

        /** The lease is about to be renewed for this session. */
        void renewing(Session session);

        List<Long> openFiles();

        void recalled(Recall recall);

        /** One of the open files has left the shard. */
        void absent(long file);

        /** The interests of the old lease are void. Completes when the caches above are empty. */
        CompletableFuture<?> leaseReplaced();

        void sessionEnded(Session session);
    }

    private final Backend backend;
    private final int shard;
    private final Tenant tenant;
    private final List<CompletableFuture<Void>> waiters = new ArrayList<>();
    private long id;
    private long replacements;
    private long heard;
    private boolean confirmed;
    private boolean polling;
    private volatile long validUntil;

    LeaseKeeper(Backend backend, int shard, Tenant tenant) {
        this.backend = backend;
        this.shard = shard;
        this.tenant = tenant;
        validUntil = backend.nanoTime();
    }

    long id() {
        return id;
    }

    /** Unlike its id, this differs from that of every other shard's lease too. 0 if there is no lease. */
    long name() {
        return id == 0 ? 0 : (long) shard << Integer.SIZE | replacements;
    }

    /** For any thread. */
    boolean isValid() {
        return backend.nanoTime() - validUntil < 0;
    }

    long validUntil() {
        return validUntil;
    }

    CompletableFuture<Void> whenValid() {
        if (isValid()) {
            keep();
            return Futures.done();
        }
        CompletableFuture<Void> waiter = new CompletableFuture<>();
        waiters.add(waiter);
        CompletableFuture<?> deadline = backend.delay(backend.timeout());
        Futures.when(deadline, passed -> waiter.completeExceptionally(noLeader()), cancelled -> {});
        Futures.after(waiter, () -> {
            waiters.removeIf(CompletableFuture::isDone);
            deadline.cancel(false);
        });
        keep();
        return waiter;
    }

    /** Polls from now until nothing is held. */
    void keep() {
        if (!polling) {
            polling = true;
            CompletableFuture<Void> poll = backend.session(shard).thenCompose(session -> {
                CompletableFuture<Void> renewal = renew(session);
                session.retainUntil(renewal);
                return renewal;
            });
            Futures.when(poll, renewed -> pollAgain(), this::failed);
        }
    }

    /** Voids the lease, and completes when no cache can rely on it any more. */
    CompletableFuture<?> replace(long next) {
        long left = Math.max(0, validUntil - backend.nanoTime());
        id = next;
        replacements++;
        heard = 0;
        confirmed = false;
        validUntil = backend.nanoTime();
        CompletableFuture<?> emptied = tenant.leaseReplaced();
        // Emptying a kernel's cache may wait for calls that wait for the new lease.
        return emptied.isDone() ? emptied : CompletableFuture.anyOf(emptied, backend.delay(Duration.ofNanos(left)));
    }

    private CompletableFuture<Void> renew(Session session) {
        tenant.renewing(session);
        long sentAt = backend.nanoTime();
        long lease = id;
        RenewLease.Builder renewal =
                RenewLease.newBuilder().setLease(id).setHeard(heard).setAtOnce(validUntil - sentAt < URGENT_NANOS);
        if (!confirmed) {
            renewal.addAllOpen(tenant.openFiles());
        }
        return backend.ask(
                        shard,
                        MetadataRequest.newBuilder().setHolder(session.id()).setRenewLease(renewal))
                .thenCompose(reply ->
                        lease == id && !session.isEnded() ? answered(reply.getLease(), sentAt) : Futures.done())
                .whenComplete((done, thrown) -> {
                    if (thrown != null && CairnException.from(thrown).code() == ErrorCode.FORGOTTEN) {
                        tenant.sessionEnded(session);
                    }
                });
    }

    private CompletableFuture<Void> answered(Lease lease, long sentAt) {
        if (lease.getId() != id) {
            return Futures.ended(replace(lease.getId()));
        }
        for (Recall recall : lease.getRecallsList()) {
            heard = Math.max(heard, recall.getSerial());
            tenant.recalled(recall);
        }
        if (lease.getRenewed()) {
            confirmed = true;
            validUntil = sentAt + LEASE_NANOS;
            lease.getAbsentList().forEach(tenant::absent);
            if (isValid()) {
                List.copyOf(waiters).forEach(waiter -> waiter.complete(null));
            }
        }
        return Futures.done();
    }

    private void failed(CairnException failure) {
        if (failure.code() == ErrorCode.UNAVAILABLE || failure.code() == ErrorCode.FORGOTTEN) {
            pollAgain();
        } else {
            polling = false;
            List.copyOf(waiters).forEach(waiter -> waiter.completeExceptionally(failure));
        }
    }

    private void pollAgain() {
        polling = false;
        if (!waiters.isEmpty() || tenant.holdsAnything()) {
            keep();
        }
    }

    private CairnException noLeader() {
        return new CairnException(
                ErrorCode.UNAVAILABLE,
                "gave up waiting for the leader of metadata shard " + shard
                        + ". Run 'cairn status' to see what is wrong.");
    }
}
