package io.cairn.node.raft;

import io.cairn.consensus.Group;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Reader;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A group as its role sees it, which also lets the node know when this member leads. */
final class WatchedGroup implements Group {
    private final Group group;
    private final Runnable onChange;
    private volatile @Nullable Leadership current;

    WatchedGroup(Group group, Runnable onChange) {
        this.group = group;
        this.onChange = onChange;
    }

    @Nullable
    Leadership leadership() {
        return current;
    }

    @Override
    public void start(Executor executor, LeadershipListener listener) {
        group.start(executor, new LeadershipListener() {
            @Override
            public void gained(Leadership leadership) {
                listener.gained(leadership);
                current = leadership;
                onChange.run();
            }

            @Override
            public void lost() {
                current = null;
                listener.lost();
                onChange.run();
            }
        });
    }

    @Override
    public Optional<String> leader() {
        return group.leader();
    }

    @Override
    public Set<String> members() {
        return group.members();
    }

    @Override
    public Reader staleReader() {
        return group.staleReader();
    }

    @Override
    public CompletableFuture<Void> addMember(String member) {
        return group.addMember(member);
    }

    @Override
    public CompletableFuture<Void> removeMember(String member) {
        return group.removeMember(member);
    }

    @Override
    public CompletableFuture<Void> transferLeadership(String member) {
        return group.transferLeadership(member);
    }
}
