package io.cairn.manager.trust;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Invitation;
import io.cairn.protocol.wire.Invite;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Redeem;
import io.cairn.protocol.wire.Withdraw;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Invitations that have not expired. They age on a clock that each leader takes over, so no wall clock matters. */
final class Invitations {
    static final Table<Invitation> INVITATIONS =
            Table.uncached(81, Codec.of(Invitation::toByteArray, Invitation::parseFrom));
    private static final Table<Long> CLOCK = Table.uncached(82, Codec.LONG);

    private static final int MAX_COUNT = 2000;
    private static final Duration LONGEST = Duration.ofDays(30);
    /** While there are invitations. A failover gives them at most this much more time. */
    private static final long SAVE_MILLIS = 2000;

    private final Leadership leadership;
    private final LongSupplier nanoClock;
    private final long origin;
    private long lookedAt;

    Invitations(Leadership leadership, LongSupplier nanoClock) {
        this.leadership = leadership;
        this.nanoClock = nanoClock;
        long saved = Objects.requireNonNullElse(leadership.begin().get(CLOCK, Key.EMPTY), 0L);
        this.origin = nanoClock.getAsLong() - TimeUnit.MILLISECONDS.toNanos(saved);
        this.lookedAt = saved;
    }

    /** Returns the identity that the token is to carry. */
    Identity make(Invite request) throws CairnException {
        long lifetime = request.getLifetimeMillis();
        if (request.getId() == 0 || lifetime <= 0 || lifetime > LONGEST.toMillis()) {
            throw new CairnException(
                    ErrorCode.EINVAL,
                    "a token must last for some time, and for %d days at most.".formatted(LONGEST.toDays()));
        }
        Transaction transaction = leadership.begin();
        Key key = Key.of(request.getId());
        if (transaction.get(INVITATIONS, key) == null) {
            if (all(transaction).size() == MAX_COUNT) {
                throw new CairnException(
                        ErrorCode.ENOSPC, "there are " + MAX_COUNT + " tokens already. Wait for some to expire.");
            }
            transaction.put(
                    INVITATIONS,
                    key,
                    Invitation.newBuilder().setExpiresMillis(now() + lifetime).build());
            leadership.commit(transaction, Users.announce("A join token was made"));
        }
        return Identity.newBuilder().setInvitation(request.getId()).build();
    }

    /** Returns if the joiner may have the cluster's key. */
    void redeem(Redeem request, ClusterMap map) throws CairnException {
        Transaction transaction = leadership.begin();
        Key key = Key.of(request.getInvitation());
        Invitation invitation = transaction.get(INVITATIONS, key);
        if (invitation == null || invitation.getExpiresMillis() <= now()) {
            throw refusal("the join token has expired");
        }
        if (invitation.getWithdrawn()) {
            throw refusal("the join token has been withdrawn");
        }
        if (request.getClaim().size() != Secret.BYTES) {
            throw new CairnException(ErrorCode.EINVAL, "the node's claim to the token is damaged. Delete its file.");
        }
        if (!invitation.getClaim().isEmpty()) {
            if (MessageDigest.isEqual(
                    invitation.getClaim().toByteArray(), request.getClaim().toByteArray())) {
                return;
            }
            throw refusal("the join token has been used already");
        }
        if (map.nodes()
                .getOrDefault(request.getNode(), Node.getDefaultInstance())
                .getUp()) {
            throw new CairnException(
                    ErrorCode.EEXIST,
                    "a node named %s is running already. Give this one another name; the token is still good."
                            .formatted(request.getNode()));
        }
        transaction.put(
                INVITATIONS,
                key,
                invitation.toBuilder().setClaim(request.getClaim()).build());
        leadership.commit(transaction, Users.announce(request.getNode() + " used a join token"));
    }

    /** One that is not on record has expired, which is as good. */
    void withdraw(Withdraw request) throws CairnException {
        Transaction transaction = leadership.begin();
        Key named = Key.of(request.getInvitation());
        int count = 0;
        for (Row<Invitation> row : all(transaction)) {
            boolean isNamed = row.key().equals(named);
            boolean isUsed = !row.value().getClaim().isEmpty();
            if (isNamed && isUsed) {
                throw new CairnException(
                        ErrorCode.EEXIST,
                        "it has been used, so its holder has the cluster's key. 'cairn events' says which node that was.");
            }
            if ((isNamed || request.getAll()) && !isUsed && !row.value().getWithdrawn()) {
                transaction.put(
                        INVITATIONS,
                        row.key(),
                        row.value().toBuilder().setWithdrawn(true).build());
                count++;
            }
        }
        if (count > 0) {
            leadership.commit(
                    transaction,
                    Users.announce((count == 1 ? "A join token was" : count + " join tokens were") + " withdrawn"));
        }
    }

    void expire() {
        long now = now();
        if (now - lookedAt < SAVE_MILLIS) {
            return;
        }
        lookedAt = now;
        Transaction transaction = leadership.begin();
        List<Row<Invitation>> all = all(transaction);
        if (!all.isEmpty()) {
            all.stream()
                    .filter(row -> row.value().getExpiresMillis() <= now)
                    .forEach(row -> transaction.delete(INVITATIONS, row.key()));
            leadership.commit(transaction, _ -> {});
            saveClock(_ -> {});
        }
    }

    /** Writes are committed in order, so the callback also follows every earlier one. */
    void saveClock(Consumer<Outcome> callback) {
        Transaction transaction = leadership.begin();
        transaction.put(CLOCK, Key.EMPTY, now());
        leadership.commit(transaction, callback);
    }

    private long now() {
        return TimeUnit.NANOSECONDS.toMillis(nanoClock.getAsLong() - origin);
    }

    private static List<Row<Invitation>> all(Transaction transaction) {
        return transaction.scan(INVITATIONS, Key.EMPTY, null, MAX_COUNT);
    }

    private static CairnException refusal(String why) {
        return new CairnException(ErrorCode.UNAUTHENTICATED, why + ". Get a new one with 'cairn invite'.");
    }
}
