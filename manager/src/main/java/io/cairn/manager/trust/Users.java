package io.cairn.manager.trust;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.manager.map.Ledger;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Limits;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.AddUser;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The last credential that each name was given. Its number comes from the epoch that added it, so none is used twice, and
 * the map says which numbers are revoked.
 */
final class Users {
    private static final Table<AddUser> USERS = Table.uncached(80, Codec.of(AddUser::toByteArray, AddUser::parseFrom));
    /** So that a list of all fits in one reply. */
    private static final int MAX_BYTES = 4 << 20;
    /** So that an identity fits in a connection's first frame. */
    private static final int MAX_GROUPS = 256;
    /** Above the accounts that machines give out, and their containers' ranges. */
    private static final int FIRST_OWN_UID = 2_000_000_000;

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9._@-]{0,62}");

    private final Leadership leadership;
    private final Ledger ledger;
    private final Confirmations confirmations;
    private final Runnable plan;
    /** An epoch that has every revocation so far. */
    private long revokedAt;

    Users(Leadership leadership, Ledger ledger, Confirmations confirmations, Runnable plan) {
        this.leadership = leadership;
        this.ledger = ledger;
        this.confirmations = confirmations;
        this.plan = plan;
        this.revokedAt = ledger.committed().epoch();
    }

    boolean isRevoked(long credential) {
        return Ranges.contains(ledger.draft().map().revoked(), credential);
    }

    /** By name. */
    List<Identity> current() {
        return all(leadership.begin()).values().stream()
                .map(AddUser::getIdentity)
                .filter(user -> !isRevoked(user.getCredential()))
                .toList();
    }

    Identity add(AddUser request) throws CairnException {
        Identity.Builder user = checked(request.getIdentity());
        Map<String, AddUser> all = all(leadership.begin());
        AddUser earlier = all.get(user.getName());
        if (earlier != null && earlier.getRequest() == request.getRequest()) {
            return earlier.getIdentity();
        }
        if (earlier != null && !isRevoked(earlier.getIdentity().getCredential())) {
            throw new CairnException(
                    ErrorCode.EEXIST,
                    "there is a user named %1$s already. To replace the credential, run 'cairn user revoke %1$s' first."
                            .formatted(user.getName()));
        }
        if (earlier == null
                && all.values().stream().mapToInt(AddUser::getSerializedSize).sum() > MAX_BYTES) {
            throw new CairnException(
                    ErrorCode.ENOSPC, "the list of users is full. Use the name of a revoked one again.");
        }
        if (request.getNeedsUid()) {
            user.setUid(
                    earlier != null && earlier.getNeedsUid()
                            ? earlier.getIdentity().getUid()
                            : unusedUid(all));
        }
        if (request.getNeedsGid()) {
            user.setGid(user.getUid());
        }
        user.setCredential(ClusterKey.FOUNDER.getCredential() + ledger.draft().epoch());
        ledger.draft().renew();
        plan.run();
        Transaction transaction = leadership.begin();
        transaction.put(
                USERS,
                Key.of(user.getName()),
                request.toBuilder().setIdentity(user).build());
        leadership.commit(transaction, announce("The user " + user.getName() + " was added"));
        return user.build();
    }

    /** Fails with {@code UNAVAILABLE} until the nodes have confirmed it. */
    void revoke(String name, long caller) throws CairnException {
        AddUser record = all(leadership.begin()).get(name);
        if (record == null) {
            throw new CairnException(ErrorCode.ENOENT, "there is no such user. 'cairn user ls' lists them.");
        }
        Identity user = record.getIdentity();
        if (!isRevoked(user.getCredential())) {
            requireDispensable(user, caller);
            revokedAt = ledger.draft().epoch();
            ledger.draft().revoke(Ranges.of(user.getCredential(), user.getCredential() + 1));
            plan.run();
            ledger.confirm(announce("The user " + name + " was revoked"));
        }
        List<String> missing = confirmations.missing(ledger.committed(), revokedAt);
        if (!missing.isEmpty()) {
            throw new CairnException(
                    ErrorCode.UNAVAILABLE, "it is revoked, but not yet confirmed by " + String.join(", ", missing));
        }
    }

    /** Logs an event once it is committed. */
    static Consumer<Outcome> announce(String event) {
        return outcome -> {
            if (outcome == Outcome.COMMITTED) {
                Events.ACCESS.info(event);
            }
        };
    }

    private void requireDispensable(Identity user, long caller) throws CairnException {
        if (user.getAdministrator()
                && current().stream().filter(Identity::getAdministrator).count() == 1) {
            throw new CairnException(
                    ErrorCode.EPERM,
                    "that is the last administrator. Add another first, with 'cairn user add NAME --admin'.");
        }
        if (user.getCredential() == caller) {
            throw new CairnException(
                    ErrorCode.EPERM, "that is the credential that you are using. Use another administrator's.");
        }
    }

    static Map<String, AddUser> all(Reader reader) {
        Map<String, AddUser> all = new TreeMap<>();
        all.put(
                ClusterKey.FOUNDER.getName(),
                AddUser.newBuilder().setIdentity(ClusterKey.FOUNDER).build());
        for (Row<AddUser> row : reader.scan(USERS, Key.EMPTY, null, Integer.MAX_VALUE)) {
            all.put(row.value().getIdentity().getName(), row.value());
        }
        return all;
    }

    private static int unusedUid(Map<String, AddUser> all) {
        Set<Integer> used =
                all.values().stream().map(user -> user.getIdentity().getUid()).collect(Collectors.toSet());
        int uid = FIRST_OWN_UID;
        while (used.contains(uid)) {
            uid++;
        }
        return uid;
    }

    /** Copies only what a user may have, so that no request can make a node's credential. */
    private static Identity.Builder checked(Identity asked) throws CairnException {
        require(
                NAME.matcher(asked.getName()).matches(),
                "a name has 1 to 63 letters, digits, dots, dashes, underscores and at signs.");
        require(asked.getGroupsCount() <= MAX_GROUPS, "a user can be in " + MAX_GROUPS + " groups at most.");
        require(asked.getSubtree().size() <= Limits.PATH_BYTES, "the subtree's path is too long.");
        require(
                asked.getSubtree().isEmpty() == (asked.getSubtreeInode() == 0),
                "a subtree needs both its path and its inode, which is what confines the user.");
        require(
                !asked.getAdministrator() || (asked.getSubtreeInode() == 0 && !asked.getReadOnly()),
                "an administrator could lift any limit, and so cannot have a subtree or be read-only.");
        return Identity.newBuilder()
                .setName(asked.getName())
                .setUid(asked.getUid())
                .setGid(asked.getGid())
                .addAllGroups(asked.getGroupsList())
                .setAdministrator(asked.getAdministrator())
                .setSubtree(asked.getSubtree())
                .setSubtreeInode(asked.getSubtreeInode())
                .setReadOnly(asked.getReadOnly())
                .setTrusted(asked.getTrusted());
    }

    private static void require(boolean condition, String complaint) throws CairnException {
        if (!condition) {
            throw new CairnException(ErrorCode.EINVAL, complaint);
        }
    }
}
