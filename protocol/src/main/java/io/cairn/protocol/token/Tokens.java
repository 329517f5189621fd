package io.cairn.protocol.token;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Permit;
import io.cairn.protocol.wire.Token;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Signs and judges tokens for one life of a node, on any thread. A token expires once its epoch of the cluster map has
 * been outdated for a while on this node's monotonic clock. The manager keeps epochs coming.
 */
public final class Tokens {
    /** An outdated epoch is honoured for one to two of these. */
    public static final Duration GRACE = Duration.ofMinutes(1);

    private static final long NONE = Long.MAX_VALUE;
    private static final ByteString PURPOSE = ByteString.copyFromUtf8("storage token");

    private final Secret key;
    private final LongSupplier nanoClock;

    /** By shard, since each numbers its own tokens. */
    private final Map<Integer, Long> lastSnapshots = new ConcurrentHashMap<>();

    private volatile long epoch;
    private volatile long oldestHonoured = NONE;
    private volatile long sampledAt;
    private long sampled;

    /** @param key the one that all nodes of the cluster hold */
    public Tokens(Secret key, LongSupplier nanoClock) {
        this.key = key;
        this.nanoClock = nanoClock;
        this.sampledAt = nanoClock.getAsLong();
    }

    /**
     * Takes the epoch of each new map.
     *
     * @param registered whether the map has this life of the node. Nothing from before the first that does is honoured,
     *     since an earlier life may have been told that it is void.
     */
    public synchronized void advance(long newEpoch, boolean registered) {
        age();
        epoch = Math.max(epoch, newEpoch);
        if (registered && oldestHonoured == NONE) {
            sampled = epoch;
            sampledAt = nanoClock.getAsLong();
            oldestHonoured = epoch;
        }
    }

    /** From now on, a shard's tokens from before this id of its own change no object, since a snapshot may have frozen it. */
    public void voidWritesBefore(long snapshot) {
        lastSnapshots.merge(Births.shardOf(snapshot), snapshot, Math::max);
    }

    public Token sign(Identity holder, Permit.Builder permit) {
        ByteString encoded = permit.setEpoch(epoch).build().toByteString();
        return Token.newBuilder()
                .setPermit(encoded)
                .setSignature(key.sign(PURPOSE, holder.toByteString(), encoded))
                .build();
    }

    /** Null unless the cluster gave the token to this holder. It may have expired. */
    public @Nullable Permit verify(Identity holder, Token token) {
        return key.signed(token.getSignature(), PURPOSE, holder.toByteString(), token.getPermit())
                ? permitOf(token)
                : null;
    }

    public boolean isCurrent(Permit permit, boolean forChanges) {
        if (isDue()) {
            age();
        }
        return permit.getEpoch() >= oldestHonoured
                && (!forChanges
                        || permit.getSerial() > lastSnapshots.getOrDefault(Births.shardOf(permit.getSerial()), 0L));
    }

    /** A key of 256 bits for another purpose, which is the same on every node. */
    public ByteString keyFor(String purpose) {
        return key.sign(PURPOSE, ByteString.copyFromUtf8(purpose));
    }

    /** For a token that came from a shard. */
    public static Permit permitOf(Token token) {
        try {
            return Permit.parseFrom(token.getPermit());
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException("cannot decode a token", e);
        }
    }

    private boolean isDue() {
        return oldestHonoured != NONE && nanoClock.getAsLong() - sampledAt >= GRACE.toNanos();
    }

    /** It runs before each change of the epoch, so the present one has held since the sample was due. */
    private synchronized void age() {
        if (isDue()) {
            long periods = (nanoClock.getAsLong() - sampledAt) / GRACE.toNanos();
            oldestHonoured = periods > 1 ? epoch : sampled;
            sampled = epoch;
            sampledAt += periods * GRACE.toNanos();
        }
    }
}
