package io.cairn.client.capability;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Forgotten;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Recall;
import io.cairn.protocol.wire.Release;
import io.cairn.protocol.wire.Surrender;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A client as the holder of capabilities. Requests that go through it use them and add to them, and their replies keep
 * the cache right. Everything here runs on the client's thread.
 */
public final class Holder {
    private static final Duration REOPENING_PAUSE = Duration.ofMillis(1);
    private static final Duration TICK = Duration.ofMillis(500);

    /** What such a reply grants has gone with the session. */
    private static final String ENDED =
            "this client's session ended while the request was on its way. Check before you repeat it.";

    private final Backend backend;
    private final Interests interests;
    private final NameCache names;
    private final LeaseKeeper lease;
    private final List<Claimant> claimants = new ArrayList<>();
    /** Changes that timed out. Each may yet be made, with no recall since it is this client's own. */
    private int doubts;

    /** A create that timed out may have brought a claim that nobody here knows of. */
    private boolean mayHaveStrayClaims;

    private CompletableFuture<?> strayReturned = Futures.done();
    private int claimsAskedFor;

    private @Nullable Session leasedTo;
    private boolean ticking;
    private boolean releasing;

    /** @param emptyCachesAbove is told of each inode on which CACHE is about to end, which waits for its result */
    public Holder(Backend backend, LongFunction<CompletableFuture<?>> emptyCachesAbove) {
        this.backend = backend;
        interests = new Interests(emptyCachesAbove, this::releaseSoon);
        names = new NameCache(interests);
        lease = new LeaseKeeper(backend, new Tenant());
    }

    public Backend backend() {
        return backend;
    }

    public void enlist(Claimant claimant) {
        claimants.add(claimant);
    }

    /** For any thread. */
    public boolean hasLease() {
        return lease.isValid();
    }

    /** The session that the lease is kept for. A claim that comes with a reply to {@link #change} is this one's. */
    public @Nullable Session session() {
        return leasedTo;
    }

    /** Whether the shard allows this client everything, so that a kernel's checks are the only ones. */
    public boolean isAdministrator() {
        return backend.isAdministrator();
    }

    public long leaseId() {
        return lease.id();
    }

    public long leaseEnd() {
        return lease.validUntil();
    }

    /** Completes when the lease holds, and keeps it from then on while anything is held. */
    public CompletableFuture<Void> leased() {
        if (leasedTo != null && leasedTo.isEnded()) {
            endSession(leasedTo);
        }
        startTicking();
        return lease.whenValid();
    }

    /** The session in force, once the lease holds. */
    public CompletableFuture<Session> leasedSession() {
        return leased().thenCompose(valid -> backend.session());
    }

    /** Sends a read under the lease. */
    public CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request) {
        return leasedSession()
                .thenCompose(session -> ask(session, request)
                        .exceptionallyCompose(
                                thrown -> session.isEnded() ? ask(request) : CompletableFuture.failedFuture(thrown)));
    }

    public CompletableFuture<MetadataReply> ask(Session session, MetadataRequest.Builder request) {
        return absorb(session, request, backend.ask(stamped(session, request)));
    }

    /**
     * Sends an open until it is granted an interest, without which the file would not outlive its name. The shard grants
     * none between two leases, nor while it is recalling one.
     */
    public CompletableFuture<MetadataReply> open(MetadataRequest.Builder request) {
        return open(request, backend.nanoTime() + backend.timeout().toNanos());
    }

    private CompletableFuture<MetadataReply> open(MetadataRequest.Builder request, long deadline) {
        return ask(request).thenCompose(reply -> {
            HeldInode held = interests.find(reply.getAttributes().getInode());
            if (held != null && held.has(Interest.INTEREST_OPEN)) {
                return CompletableFuture.completedFuture(reply);
            }
            if (backend.nanoTime() - deadline > 0) {
                return Futures.failed(ErrorCode.UNAVAILABLE, "gave up waiting for the shard to keep the file open");
            }
            return backend.delay(REOPENING_PAUSE).thenCompose(paused -> open(request.clearReleases(), deadline));
        });
    }

    /** Sends a change under the lease, in whichever session is in force. */
    public CompletableFuture<MetadataReply> change(MetadataRequest.Builder request) {
        return leasedSession()
                .thenCompose(session -> Forgotten.renewing(change(session, request), () -> change(request)));
    }

    /** Sends a change that rests on what one session holds. */
    public CompletableFuture<MetadataReply> change(Session session, MetadataRequest.Builder request) {
        if (!request.hasAcquire() && !request.hasCreateFile() && !request.hasMakeDirectory()) {
            return absorb(session, request, session.change(stamped(session, request)));
        }
        if (!strayReturned.isDone()) {
            return strayReturned.thenCompose(returned -> change(session, request));
        }
        claimsAskedFor++;
        return absorb(session, request, session.change(stamped(session, request)))
                .whenComplete((reply, thrown) -> claimsAskedFor--);
    }

    /** Whether the inode's attributes may be used without asking. */
    public boolean trusts(HeldInode held) {
        return held.has(Interest.INTEREST_CACHE) && lease.isValid();
    }

    /** Whether caches above may keep the inode too. */
    public boolean lends(@Nullable HeldInode held) {
        return held != null && !held.leaving && trusts(held);
    }

    public @Nullable HeldInode find(long inode) {
        return interests.find(inode);
    }

    /** The inode that a name is cached as, 0 if it is cached as absent, or null. */
    public @Nullable Long findName(long directory, ByteString name) {
        HeldInode held = interests.find(directory);
        return held == null || held.names == null || !trusts(held) ? null : held.names.get(name);
    }

    public HeldInode pin(long inode, HeldInode.Pin pin) {
        HeldInode held = interests.obtain(inode);
        held.pin = pin;
        return held;
    }

    /** Lets go of a closed file, unless CACHE on it is held and worth keeping. */
    public void unpin(HeldInode held, boolean keepCache) {
        held.pin = null;
        boolean unnamed = held.attributes() != null && held.attributes().getLinks() == 0;
        if (unnamed || !keepCache || !held.has(Interest.INTEREST_CACHE)) {
            interests.lower(held, Interest.INTEREST_NONE, unnamed);
        }
    }

    public void lower(HeldInode held, Interest most) {
        interests.lower(held, most, false);
    }

    /** Lets the next request free a file at once, if it takes its last name and it is not open here. */
    public void prepareToUnlink(long directory, ByteString name) {
        Long inode = findName(directory, name);
        HeldInode held = inode == null ? null : interests.find(inode);
        Attributes victim = held == null ? null : held.attributes();
        if (held != null
                && held.pin == null
                && victim != null
                && victim.getLinks() == 1
                && victim.getType() == Attributes.Type.FILE) {
            interests.discard(held);
        }
    }

    private MetadataRequest.Builder stamped(Session session, MetadataRequest.Builder request) {
        return request.setHolder(session.id()).addAllReleases(interests.takeReleases());
    }

    private CompletableFuture<MetadataReply> absorb(
            Session session, MetadataRequest.Builder request, CompletableFuture<MetadataReply> sent) {
        return sent.thenCompose(reply -> session.isEnded() ? Futures.failed(ErrorCode.FORGOTTEN, ENDED) : sent)
                .whenComplete((reply, thrown) -> {
                    if (thrown == null) {
                        learn(request, reply);
                    } else if (CairnException.from(thrown).code() == ErrorCode.FORGOTTEN) {
                        endSession(session);
                    } else if (CairnException.from(thrown).code() == ErrorCode.UNAVAILABLE && request.hasId()) {
                        doubts++;
                        mayHaveStrayClaims |= request.hasCreateFile() || request.hasMakeDirectory();
                        dropCache();
                        outrunTimedOutChange(session);
                    }
                });
    }

    private void learn(MetadataRequest.Builder request, MetadataReply reply) {
        if (reply.getReplayed()) {
            dropCache();
        }
        interests.accept(reply.getGrants(), doubts == 0);
        names.learn(request, reply);
        reply.getChangedList().forEach(changed -> learn(changed, null));
        learn(reply.getDirectory(), null);
        learn(reply.getAttributes(), reply.hasContent() ? reply.getContent() : null);
        reply.getPage().getEntriesList().forEach(entry -> learn(entry.getAttributes(), null));
        interests.evict();
        if (leasedTo != null) {
            // The poll rests if nothing was held while this reply was on its way.
            startTicking();
            lease.keep();
        }
    }

    private void learn(Attributes attributes, @Nullable Content content) {
        HeldInode held = interests.find(attributes.getInode());
        if (held != null) {
            held.learn(attributes, content);
            if (attributes.getLinks() == 0 && held.pin == null) {
                interests.lower(held, Interest.INTEREST_NONE, false);
            }
        }
    }

    /** For when this client has changed something, and does not know what. */
    private void dropCache() {
        interests.all().forEach(interests::distrust);
    }

    /** Once a later change has confirmed its id, the shard refuses the one that timed out. */
    private void outrunTimedOutChange(Session session) {
        Futures.when(
                session.change(MetadataRequest.newBuilder().setSurrender(Surrender.getDefaultInstance())),
                reply -> doubts--,
                failure -> {
                    if (failure.code() == ErrorCode.UNAVAILABLE) {
                        outrunTimedOutChange(session);
                    } else {
                        doubts--;
                    }
                });
    }

    /** No request for a claim may cross this one, or that claim could go too. The shard repeats its recall. */
    private void returnIfStray(long inode) {
        if (mayHaveStrayClaims
                && claimsAskedFor == 0
                && leasedTo != null
                && claimants.stream().noneMatch(claimant -> claimant.knowsOfClaim(inode))) {
            Surrender.Builder surrender = Surrender.newBuilder().setInode(inode);
            strayReturned =
                    Futures.ended(change(leasedTo, MetadataRequest.newBuilder().setSurrender(surrender)));
        }
    }

    private void endSession(Session session) {
        session.ended();
        if (session.equals(leasedTo)) {
            leasedTo = null;
            mayHaveStrayClaims = false;
            Futures.background(lease.replace(0));
            claimants.forEach(Claimant::fenced);
        }
    }

    private void startTicking() {
        if (!ticking) {
            ticking = true;
            Futures.after(backend.delay(TICK), this::tick);
        }
    }

    private void tick() {
        claimants.forEach(Claimant::tick);
        sendReleases();
        ticking = false;
        if (holdsAnything()) {
            startTicking();
        }
    }

    /** Recalls come in batches, so their releases go in one. */
    private void releaseSoon() {
        if (!releasing) {
            releasing = true;
            Futures.after(backend.delay(Duration.ZERO), () -> {
                releasing = false;
                sendReleases();
            });
        }
    }

    private void sendReleases() {
        List<Release> releases = interests.takeReleases();
        if (!releases.isEmpty() && leasedTo != null) {
            // If this is lost, the shard recalls again.
            Futures.background(backend.ask(
                    MetadataRequest.newBuilder().setHolder(leasedTo.id()).addAllReleases(releases)));
        }
    }

    private boolean holdsAnything() {
        return mayHaveStrayClaims || !interests.isEmpty() || claimants.stream().anyMatch(Claimant::holdsAnything);
    }

    private final class Tenant implements LeaseKeeper.Tenant {
        @Override
        public boolean holdsAnything() {
            return Holder.this.holdsAnything();
        }

        @Override
        public void renewing(Session session) {
            if (leasedTo != null && !leasedTo.equals(session)) {
                endSession(leasedTo);
            }
            leasedTo = session;
        }

        @Override
        public List<Long> openFiles() {
            return interests.all().stream()
                    .filter(held -> held.pin != null)
                    .map(held -> held.number)
                    .toList();
        }

        @Override
        public void recalled(Recall recall) {
            if (recall.getInterest() != Interest.INTEREST_CACHE) {
                interests.recall(recall);
            }
            if (!recall.getKeepBuffer()) {
                claimants.forEach(claimant -> claimant.recall(recall.getInode(), recall.getClaim()));
                returnIfStray(recall.getInode());
            }
        }

        @Override
        public CompletableFuture<?> leaseReplaced() {
            return interests.restart(lease.id());
        }

        @Override
        public void sessionEnded(Session session) {
            endSession(session);
        }
    }
}
