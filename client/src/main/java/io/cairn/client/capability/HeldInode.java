package io.cairn.client.capability;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a client knows of one inode, and how far it may rely on that. */
public final class HeldInode {
    /** The open file that keeps an inode in the table. */
    public interface Pin {
        /** Whether READ is worth keeping when CACHE goes. */
        boolean isReading();

        /** Completes when no read relies on CACHE any more. */
        CompletableFuture<?> readsEnded();

        /** Gets an interest in the file, wherever it lives now. */
        void reopen();
    }

    public final long number;

    /** While the client's own truncate is on its way. The shard recalls nothing for it, yet others may have seen it. */
    public boolean resizing;

    Interest interest = Interest.INTEREST_NONE;

    /** The shard that its interest, claim and locks are at. Null if it is used without any shard's knowledge. */
    volatile @Nullable Tenancy home;

    @Nullable
    Pin pin;

    @Nullable
    Names names;
    /** While the caches above are being emptied, CACHE still holds but is not passed on. */
    boolean leaving;
    /** Ends when CACHE has gone back to the shard. */
    CompletableFuture<?> givingUp = Futures.done();

    private @Nullable Attributes attributes;
    private @Nullable Content content;
    private @Nullable HeldToken token;
    private volatile long stamp;

    public HeldInode(long number) {
        this.number = number;
    }

    /** The newest that any reply has shown. */
    public @Nullable Attributes attributes() {
        return attributes;
    }

    /** Null unless it is as new as the attributes. */
    public @Nullable Content content() {
        return content;
    }

    public boolean has(Interest level) {
        return interest.getNumber() >= level.getNumber();
    }

    /** 0 if it is used without any shard's knowledge. */
    public int shard() {
        Tenancy at = home;
        return at == null ? 0 : at.shard;
    }

    /** For any thread: whether the lease at its shard holds. */
    public boolean isLeased() {
        Tenancy at = home;
        return at != null && at.lease.isValid();
    }

    /** Names the lease that it is held under, or is 0. */
    public long lease() {
        Tenancy at = home;
        return at == null ? 0 : at.lease.name();
    }

    /** Completes when CACHE can be granted again. */
    public CompletableFuture<?> givenUp() {
        return givingUp;
    }

    /** For any thread. Bytes that were read under another stamp must not be used. */
    public long stamp() {
        return stamp;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the client's thread writes it.
    public void dropData() {
        stamp++;
    }

    public @Nullable HeldToken token() {
        return token;
    }

    /** Lets a request by number go through even if the file's path or mode has changed since it was opened. */
    public MetadataRequest.Builder asOpened(MetadataRequest.Builder request) {
        return token == null ? request : request.setOpened(token.token);
    }

    /** Sends a read about this inode that takes no capability, and learns from its reply. */
    public CompletableFuture<MetadataReply> askUnnoticed(Backend backend, MetadataRequest.Builder request) {
        return backend.router().read(request).thenApply(reply -> {
            learn(reply);
            return reply;
        });
    }

    /** For a reply about this inode. */
    public void learn(MetadataReply reply) {
        learn(reply.getAttributes(), reply.hasContent() ? reply.getContent() : null);
        if (reply.hasToken()) {
            learn(new HeldToken(reply.getToken()));
        }
    }

    public void learn(HeldToken news) {
        if (token == null || news.supersedes(token)) {
            token = news;
        }
    }

    /** Replies overtake one another, so older news is ignored. */
    void learn(Attributes news, @Nullable Content itsContent) {
        if (attributes == null || news.getVersion() > attributes.getVersion()) {
            attributes = news;
            content = itsContent;
        } else if (news.getVersion() == attributes.getVersion() && itsContent != null) {
            content = itsContent;
        }
    }

    boolean isAt(Tenancy tenancy) {
        return tenancy.equals(home);
    }

    void forgetAll() {
        attributes = null;
        content = null;
        names = null;
        dropData();
    }

    boolean knowsNewerThan(Attributes news) {
        return attributes != null && attributes.getVersion() > news.getVersion();
    }
}
