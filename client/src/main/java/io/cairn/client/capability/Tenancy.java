package io.cairn.client.capability;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Forgotten;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.client.route.Target;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Recall;
import io.cairn.protocol.wire.Surrender;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A client as a holder at one shard: its session and lease there, and the requests that it sends under them. */
final class Tenancy implements LeaseKeeper.Tenant {
    /** What such a reply grants has gone with the session. */
    private static final String ENDED =
            "this client's session ended while the request was on its way. Check before you repeat it.";

    final int shard;
    final LeaseKeeper lease;
    final Releases releases = new Releases();

    /** How many held inodes have their home here. */
    int inodes;

    private final Backend backend;
    private final Cache cache;
    private final Claimants claimants;
    private final Runnable onUse;
    private @Nullable Session leasedTo;

    /** Changes that timed out. Each may yet be made, with no recall since it is this client's own. */
    private int doubts;

    /** A create that timed out may have brought a claim that nobody here knows of. */
    private boolean mayHaveStrayClaims;

    private CompletableFuture<?> strayReturned = Futures.done();
    private int claimsAskedFor;
    private boolean releasing;

    /** @param onUse is told whenever something may have come to be held */
    Tenancy(int shard, Backend backend, Cache cache, Claimants claimants, Runnable onUse) {
        this.shard = shard;
        this.backend = backend;
        this.cache = cache;
        this.claimants = claimants;
        this.onUse = onUse;
        lease = new LeaseKeeper(backend, shard, this);
    }

    @Nullable
    Session session() {
        return leasedTo;
    }

    /** Completes when the lease holds, and keeps it from then on while anything is held. */
    CompletableFuture<Void> leased() {
        if (leasedTo != null && leasedTo.isEnded()) {
            sessionEnded(leasedTo);
        }
        onUse.run();
        return lease.whenValid();
    }

    CompletableFuture<Session> leasedSession() {
        return leased().thenCompose(valid -> backend.session(shard));
    }

    CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request) {
        return leasedSession()
                .thenCompose(session -> absorb(session, request, backend.ask(shard, stamped(session, request)))
                        .exceptionallyCompose(
                                thrown -> session.isEnded() ? ask(request) : CompletableFuture.failedFuture(thrown)));
    }

    CompletableFuture<MetadataReply> change(MetadataRequest.Builder request) {
        return leasedSession()
                .thenCompose(session -> Forgotten.renewing(change(session, request), () -> change(request)));
    }

    CompletableFuture<MetadataReply> change(Session session, MetadataRequest.Builder request) {
        if (!request.hasAcquire() && !mayClaimUnasked(request)) {
            return absorb(session, request, session.change(stamped(session, request)));
        }
        if (!strayReturned.isDone()) {
            return strayReturned.thenCompose(returned -> change(session, request));
        }
        claimsAskedFor++;
        return absorb(session, request, session.change(stamped(session, request)))
                .whenComplete((reply, thrown) -> claimsAskedFor--)
                .thenApply(reply -> reply.getClaim() != Claim.CLAIM_NONE || reply.hasDirectoryLayout()
                        ? reply.toBuilder().setSession(session.id()).build()
                        : reply);
    }

    /** Recalls come in batches, so their releases go in one. */
    void releaseSoon() {
        if (!releasing) {
            releasing = true;
            Futures.after(backend.delay(Duration.ZERO), () -> {
                releasing = false;
                sendReleases();
            });
        }
    }

    void sendReleases() {
        if (releases.isEmpty()) {
            return;
        }
        MetadataRequest.Builder request = MetadataRequest.newBuilder().addAllReleases(releases.take());
        if (leasedTo != null) {
            // If this is lost, the shard recalls again.
            Futures.background(backend.ask(shard, request.setHolder(leasedTo.id())));
        }
    }

    @Override
    public boolean holdsAnything() {
        return mayHaveStrayClaims || inodes > 0 || !releases.isEmpty() || claimants.holdAnythingAt(shard);
    }

    @Override
    public void renewing(Session session) {
        if (leasedTo != null && !leasedTo.equals(session)) {
            sessionEnded(leasedTo);
        }
        leasedTo = session;
    }

    @Override
    public List<Long> openFiles() {
        return cache.interests.at(this).stream()
                .filter(held -> held.pin != null)
                .map(held -> held.number)
                .toList();
    }

    @Override
    public void recalled(Recall recall) {
        if (recall.getInterest() != Interest.INTEREST_CACHE) {
            cache.interests.recall(this, recall);
        }
        if (!recall.getKeepBuffer()) {
            claimants.recall(recall.getInode(), recall.getClaim());
            returnIfStray(recall.getInode());
        }
    }

    @Override
    public void absent(long file) {
        HeldInode held = cache.interests.find(file);
        if (held != null && held.pin != null) {
            held.pin.reopen();
        }
    }

    @Override
    public CompletableFuture<?> leaseReplaced() {
        releases.restart(lease.id());
        return cache.interests.restart(this);
    }

    @Override
    public void sessionEnded(Session session) {
        session.ended();
        if (session.equals(leasedTo)) {
            leasedTo = null;
            mayHaveStrayClaims = false;
            Futures.background(lease.replace(0));
            claimants.fenced(shard);
        }
    }

    /** Whether only the reply tells which inodes have been claimed. */
    private static boolean mayClaimUnasked(MetadataRequest.Builder request) {
        return request.hasCreateFile()
                || request.hasMakeDirectory()
                || request.hasOwnDirectories()
                || request.hasBatch();
    }

    private MetadataRequest.Builder stamped(Session session, MetadataRequest.Builder request) {
        request.setHolder(session.id()).addAllReleases(releases.take());
        HeldInode subject = cache.interests.find(Target.of(request).subject());
        return subject == null ? request : subject.asOpened(request);
    }

    private CompletableFuture<MetadataReply> absorb(
            Session session, MetadataRequest.Builder request, CompletableFuture<MetadataReply> sent) {
        return sent.thenCompose(reply -> session.isEnded() ? Futures.failed(ErrorCode.FORGOTTEN, ENDED) : sent)
                .whenComplete((reply, thrown) -> {
                    if (thrown == null) {
                        learn(request, reply);
                    } else if (CairnException.from(thrown).code() == ErrorCode.FORGOTTEN) {
                        sessionEnded(session);
                    } else if (CairnException.from(thrown).code() == ErrorCode.UNAVAILABLE && request.hasId()) {
                        doubts++;
                        mayHaveStrayClaims |= mayClaimUnasked(request);
                        cache.drop(this);
                        outrunTimedOutChange(session);
                    }
                });
    }

    private void learn(MetadataRequest.Builder request, MetadataReply reply) {
        backend.router().note(shard, request, reply);
        cache.learn(this, request, reply, doubts == 0);
        if (leasedTo != null) {
            // The poll rests if nothing was held while this reply was on its way.
            onUse.run();
            lease.keep();
        }
    }

    /** Once a later change has confirmed its id, the shard refuses the one that timed out. */
    private void outrunTimedOutChange(Session session) {
        Futures.after(
                Futures.untilAnswered(() ->
                        session.change(MetadataRequest.newBuilder().setSurrender(Surrender.getDefaultInstance()))),
                () -> doubts--);
    }

    /** No request for a claim may cross this one, or that claim could go too. The shard repeats its recall. */
    private void returnIfStray(long inode) {
        if (mayHaveStrayClaims && claimsAskedFor == 0 && leasedTo != null && !claimants.knowOfClaim(inode)) {
            Surrender.Builder surrender = Surrender.newBuilder().setInode(inode);
            strayReturned =
                    Futures.ended(change(leasedTo, MetadataRequest.newBuilder().setSurrender(surrender)));
        }
    }
}
