package io.cairn.consensus;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * This process's member of one replicated store. Members are named by their nodes' names. Any thread may call these
 * methods, and futures complete on any thread. The three changes fail unless this member leads.
 */
public interface Group {
    /**
     * Says, once, who decides when this member leads.
     *
     * @param executor runs tasks one at a time and in order, such as an event loop
     */
    void start(Executor executor, LeadershipListener listener);

    /** The member that is believed to lead: a hint, for redirecting callers. */
    Optional<String> leader();

    /** The voting members, as far as this one knows. Empty until a member that joins has been added. */
    Set<String> members();

    /** Reads what this member has applied: committed but perhaps old, and each call may see a later state. */
    Reader staleReader();

    /** Adds a member that has {@linkplain GroupHost#join joined}. Completes once it has caught up and votes. */
    CompletableFuture<Void> addMember(String member);

    /** Removes another member, which may be unreachable. To remove the leader, transfer its leadership first. */
    CompletableFuture<Void> removeMember(String member);

    /** Gives up the lease and lets another member lead without waiting for it. */
    CompletableFuture<Void> transferLeadership(String member);
}
