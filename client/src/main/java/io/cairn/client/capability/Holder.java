package io.cairn.client.capability;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.client.route.Target;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A client as the holder of capabilities, at any number of shards. Requests that go through it use them and add to
 * them, and their replies keep the cache right. Everything here runs on the client's thread.
 */
public final class Holder {
    private static final Duration REOPENING_PAUSE = Duration.ofMillis(1);
    private static final Duration TICK = Duration.ofMillis(500);

    private final Backend backend;
    private final Cache cache;
    private final Interests interests;
    private final Claimants claimants = new Claimants();
    private final Map<Integer, Tenancy> tenancies = new HashMap<>();
    private boolean ticking;

    /** @param emptyCachesAbove is told of each inode on which CACHE is about to end, which waits for its result */
    public Holder(Backend backend, LongFunction<CompletableFuture<?>> emptyCachesAbove) {
        this.backend = backend;
        cache = new Cache(emptyCachesAbove);
        interests = cache.interests;
    }

    public Backend backend() {
        return backend;
    }

    public void enlist(Claimant claimant) {
        claimants.enlist(claimant);
    }

    /** Whether the shard checks no owner or mode for this client, so that a kernel's checks are the only ones. */
    public boolean isTrusted() {
        return Audience.TRUSTED.includes(backend.identity());
    }

    /** The session that a claim in the reply to a change belongs to, unless that has ended. */
    public @Nullable Session sessionOf(MetadataReply reply) {
        Tenancy tenancy = tenancies.get(Births.shardOf(reply.getSession()));
        Session session = tenancy == null ? null : tenancy.session();
        return session != null && session.id() == reply.getSession() ? session : null;
    }

    /** Until when the inode's shard vouches for what is cached of it. */
    public long leaseEnd(@Nullable HeldInode held) {
        Tenancy home = held == null ? null : held.home;
        return home == null ? backend.nanoTime() : home.lease.validUntil();
    }

    /** Until when the session's claims may be relied on. */
    public long leaseEndOf(Session session) {
        Tenancy tenancy = at(session.shard());
        return session.equals(tenancy.session()) && !session.isEnded()
                ? tenancy.lease.validUntil()
                : backend.nanoTime();
    }

    /** Completes when the lease at the inode's shard holds, and keeps it from then on while anything is held there. */
    public CompletableFuture<Void> leased(long inode) {
        return homeOf(inode).leased();
    }

    /** As {@link #leased}, and the client's locks hold too, since a lock at any shard may be what guards a write. */
    public CompletableFuture<Void> leasedToWrite(long inode) {
        CompletableFuture<Void> own = leased(inode);
        return tenancies.size() == 1
                ? own
                : own.thenCompose(valid -> Futures.all(List.copyOf(tenancies.values()).stream()
                        .filter(other -> other.inodes > 0 && !other.lease.isValid())
                        .filter(other -> claimants.haveLocksAt(other.shard))
                        .map(Tenancy::leased)
                        .toList()));
    }

    /** Sends a read under the lease of the shard that decides it. */
    public CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request) {
        return follow(request, tenancy -> tenancy.ask(request));
    }

    /** Sends a change under the lease of the shard that decides it, in whichever session is in force there. */
    public CompletableFuture<MetadataReply> change(MetadataRequest.Builder request) {
        return follow(request, tenancy -> tenancy.change(request));
    }

    /** Sends a change that rests on what one session holds, and so only to that session's shard. */
    public CompletableFuture<MetadataReply> change(Session session, MetadataRequest.Builder request) {
        return at(session.shard()).change(session, request.setDecideHere(true));
    }

    /** Has a request sent in the session in force at the shard that decides it, and again after each referral. */
    public <T extends @Nullable Object> CompletableFuture<T> inSession(
            MetadataRequest.Builder request, Function<Session, CompletableFuture<T>> send) {
        return follow(request, tenancy -> tenancy.leasedSession().thenCompose(send));
    }

    /** Sends a read about what one session holds. It needs no lease, and its reply is not cached. */
    public CompletableFuture<MetadataReply> consult(Session session, MetadataRequest.Builder request) {
        return backend.ask(session.shard(), request.setHolder(session.id()).setDecideHere(true));
    }

    /**
     * Sends an open until it is granted an interest, without which the file would not outlive its name. A shard grants
     * none between two leases, nor while it is recalling one.
     */
    public CompletableFuture<MetadataReply> open(MetadataRequest.Builder request) {
        long deadline = backend.nanoTime() + backend.timeout().toNanos();
        return follow(request, tenancy -> open(tenancy, request, deadline));
    }

    /** Whether the inode's attributes may be used without asking. */
    public boolean trusts(HeldInode held) {
        return held.has(Interest.INTEREST_CACHE) && held.isLeased() && !held.resizing;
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
        HeldInode held = interests.obtain(inode, homeOf(inode));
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

    /** As {@link #prepareToUnlink}, for a file that the caches above know to be deleted. */
    public void forgetDeleted(long inode) {
        HeldInode held = interests.find(inode);
        if (held != null && held.pin == null) {
            interests.drop(held);
        }
    }

    private CompletableFuture<MetadataReply> open(Tenancy tenancy, MetadataRequest.Builder request, long deadline) {
        return tenancy.ask(request).thenCompose(reply -> {
            long inode = reply.getAttributes().getInode();
            HeldInode held = interests.find(inode);
            if (held != null && held.isAt(tenancy) && held.has(Interest.INTEREST_OPEN)) {
                return CompletableFuture.completedFuture(reply);
            }
            if (backend.nanoTime() - deadline > 0) {
                return Futures.failed(ErrorCode.UNAVAILABLE, "gave up waiting for the shard to keep the file open");
            }
            return backend.delay(REOPENING_PAUSE)
                    .thenCompose(paused -> held == null || held.pin == null ? Futures.done() : leased(inode))
                    .thenCompose(leased -> open(tenancy, request.clearReleases(), deadline));
        });
    }

    /** An open file's last home is asked first, so that a client which was fenced there learns of it. */
    private <T extends @Nullable Object> CompletableFuture<T> follow(
            MetadataRequest.Builder request, Function<Tenancy, CompletableFuture<T>> send) {
        Target target = Target.of(request);
        HeldInode held = interests.find(target.subject());
        int first = held != null && held.pin != null
                ? held.shard()
                : backend.router().shardOf(target);
        return backend.router().follow(request, first, shard -> send.apply(at(shard)));
    }

    private Tenancy homeOf(long inode) {
        HeldInode held = interests.find(inode);
        return at(held == null ? backend.router().shardOf(inode) : held.shard());
    }

    private Tenancy at(int shard) {
        Tenancy known = tenancies.get(shard);
        if (known == null) {
            known = new Tenancy(shard, backend, cache, claimants, this::startTicking);
            tenancies.put(shard, known);
        }
        return known;
    }

    private void startTicking() {
        if (!ticking) {
            ticking = true;
            Futures.after(backend.delay(TICK), this::tick);
        }
    }

    private void tick() {
        claimants.tick();
        List.copyOf(tenancies.values()).forEach(Tenancy::sendReleases);
        ticking = false;
        if (tenancies.values().stream().anyMatch(Tenancy::holdsAnything)) {
            startTicking();
        }
    }
}
