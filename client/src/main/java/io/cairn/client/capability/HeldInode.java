package io.cairn.client.capability;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Interest;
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
    }

    public final long number;
    Interest interest = Interest.INTEREST_NONE;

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

    /** Replies overtake one another, so older news is ignored. */
    public void learn(Attributes news, @Nullable Content itsContent) {
        if (attributes == null || news.getVersion() > attributes.getVersion()) {
            attributes = news;
            content = itsContent;
        } else if (news.getVersion() == attributes.getVersion() && itsContent != null) {
            content = itsContent;
        }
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
