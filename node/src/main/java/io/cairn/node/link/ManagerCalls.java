package io.cairn.node.link;

import com.google.protobuf.Parser;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.ManagerRequest;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Service;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Calls the manager's leader. Any thread may call; the {@link Reporter} finds out who leads. */
final class ManagerCalls {
    private final Dialer dialer;
    private final Peers peers;
    private volatile @Nullable Node target;
    private volatile boolean connected;

    ManagerCalls(Dialer dialer, Peers peers) {
        this.dialer = dialer;
        this.peers = peers;
    }

    /** One attempt, on the member that is believed to lead. The future completes on the node's loop. */
    <T> CompletableFuture<T> call(ManagerRequest request, Parser<T> answer, Duration timeout) {
        Node leader = target;
        return leader == null
                ? CompletableFuture.failedFuture(
                        new CairnException(ErrorCode.UNAVAILABLE, "this node has not found the manager yet"))
                : dialer.call(Endpoint.of(leader, Service.SERVICE_MANAGER, 0), request, answer, timeout);
    }

    /** Whether the last report was taken. */
    boolean isConnected() {
        return connected;
    }

    String target() {
        Node leader = target;
        return leader == null ? "" : leader.getName();
    }

    void answered() {
        connected = true;
    }

    /** Turns to the member that the failure names, or else to the next in turn. */
    void failed(Failure failure) {
        connected = false;
        List<Node> members = peers.managers();
        List<String> names = members.stream().map(Node::getName).toList();
        int named = names.indexOf(failure.getLeader());
        if (!members.isEmpty()) {
            target = members.get(named >= 0 ? named : (names.indexOf(target()) + 1) % members.size());
        }
    }
}
