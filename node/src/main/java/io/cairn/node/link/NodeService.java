package io.cairn.node.link;

import io.cairn.client.cluster.Futures;
import io.cairn.node.job.Relief;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.wire.AbandonGroups;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DiskStatus;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FreeSpace;
import io.cairn.protocol.wire.GetMap;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.GroupsAbandoned;
import io.cairn.protocol.wire.ManagerRequest;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.NodeStatus;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.ProvidePool;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Answers {@code SERVICE_NODE}, on the node's loop. */
final class NodeService implements Handler {
    private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration CHANGE_TIMEOUT = Duration.ofSeconds(10);

    private final BiConsumer<GetMap, Consumer<MapUpdate>> maps;
    private final Peers peers;
    private final ManagerCalls manager;
    private final Supplier<ClusterStatus> ownStatus;
    private final Relief relief;
    private final Executor loop;

    NodeService(
            BiConsumer<GetMap, Consumer<MapUpdate>> maps,
            Peers peers,
            ManagerCalls manager,
            Supplier<ClusterStatus> ownStatus,
            Relief relief,
            Executor loop) {
        this.maps = maps;
        this.peers = peers;
        this.manager = manager;
        this.ownStatus = ownStatus;
        this.relief = relief;
        this.loop = loop;
    }

    @Override
    public void handle(Call call) throws CairnException {
        NodeRequest request = call.request(NodeRequest.parser());
        switch (request.getOperationCase()) {
            case GET_MAP -> maps.accept(request.getGetMap(), call::reply);
            case GET_STATUS -> status(call, request.getGetStatus());
            case ABANDON_GROUPS -> abandon(call, request.getAbandonGroups());
            case PROVIDE_POOL -> providePool(call, request.getProvidePool());
            case FREE_SPACE -> freeSpace(call, request.getFreeSpace());
            case GET_ROSTER -> {
                call.requireNode();
                call.reply(peers.roster());
            }
            case OPERATION_NOT_SET -> call.fail(ErrorCode.MALFORMED, "this node does not know the request");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
    private void status(Call call, GetStatus request) {
        manager.call(ManagerRequest.newBuilder().setGetStatus(request).build(), ClusterStatus.parser(), STATUS_TIMEOUT)
                .whenComplete((answer, failure) -> {
                    ClusterStatus status = failure == null ? answer : ownStatus.get();
                    call.reply(call.caller().getAdministrator() ? status : forAnybody(status));
                });
    }

    private void providePool(Call call, ProvidePool request) {
        ManagerRequest forwarded =
                ManagerRequest.newBuilder().setProvidePool(request).build();
        Futures.when(
                manager.call(forwarded, Pool.parser(), CHANGE_TIMEOUT),
                call::reply,
                failure -> call.fail(failure.failure()));
    }

    private void freeSpace(Call call, FreeSpace request) {
        Futures.when(
                relief.ask(call.caller(), request),
                reply -> loop.execute(() -> call.reply(reply)),
                failure -> loop.execute(() -> call.fail(failure.failure())));
    }

    private static ClusterStatus forAnybody(ClusterStatus status) {
        ClusterStatus.Builder plain = status.toBuilder().clearProblems();
        for (NodeStatus.Builder node : plain.getNodesBuilderList()) {
            node.clearPid().getDisksBuilderList().forEach(DiskStatus.Builder::clearPath);
        }
        return plain.build();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
    private void abandon(Call call, AbandonGroups request) throws CairnException {
        if (!call.caller().getAdministrator()) {
            throw new CairnException(ErrorCode.EPERM, "only an administrator may accept the loss of data");
        }
        ManagerRequest forwarded =
                ManagerRequest.newBuilder().setAbandonGroups(request).build();
        manager.call(forwarded, GroupsAbandoned.parser(), CHANGE_TIMEOUT).whenComplete((answer, failure) -> {
            if (failure == null) {
                call.reply(answer);
            } else {
                call.fail(
                        ErrorCode.UNAVAILABLE,
                        "the manager did not answer, so the loss may or may not be accepted. Asking again is safe.");
            }
        });
    }
}
