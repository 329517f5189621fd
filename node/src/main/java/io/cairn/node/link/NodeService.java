package io.cairn.node.link;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.client.cluster.Futures;
import io.cairn.node.job.Relief;
import io.cairn.node.trust.Registrar;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.wire.AbandonGroups;
import io.cairn.protocol.wire.BalanceReport;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DeletionResumed;
import io.cairn.protocol.wire.DrainNodes;
import io.cairn.protocol.wire.DrainProgress;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FreeSpace;
import io.cairn.protocol.wire.GetMap;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.GroupsAbandoned;
import io.cairn.protocol.wire.ManagerRequest;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.ProvidePool;
import io.cairn.protocol.wire.ResumeDeletion;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Shard;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Answers {@code SERVICE_NODE}, on the node's loop. */
final class NodeService implements Handler {
    private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration CHANGE_TIMEOUT = Duration.ofSeconds(10);

    private final BiConsumer<GetMap, Consumer<MapUpdate>> maps;
    private final Function<Node, Roster> rosters;
    private final ManagerCalls manager;
    private final Supplier<ClusterStatus> ownStatus;
    private final Relief relief;
    private final Registrar registrar;
    private final Executor loop;

    NodeService(
            BiConsumer<GetMap, Consumer<MapUpdate>> maps,
            Function<Node, Roster> rosters,
            ManagerCalls manager,
            Supplier<ClusterStatus> ownStatus,
            Relief relief,
            Registrar registrar,
            Executor loop) {
        this.maps = maps;
        this.rosters = rosters;
        this.manager = manager;
        this.ownStatus = ownStatus;
        this.relief = relief;
        this.registrar = registrar;
        this.loop = loop;
    }

    @Override
    public void handle(Call call) throws CairnException {
        NodeRequest request = call.request(NodeRequest.parser());
        audienceOf(request).require(call.caller());
        switch (request.getOperationCase()) {
            case GET_MAP -> maps.accept(request.getGetMap(), call::reply);
            case GET_STATUS -> status(call, request.getGetStatus());
            case ABANDON_GROUPS -> abandon(call, request.getAbandonGroups());
            case PROVIDE_POOL -> providePool(call, request.getProvidePool());
            case FREE_SPACE -> freeSpace(call, request.getFreeSpace());
            case RESUME_DELETION -> resumeDeletion(call, request.getResumeDeletion());
            case BALANCE -> balance(call, request.getBalance());
            case TRUST -> registrar.administer(call, request.getTrust());
            case DRAIN_NODES -> drain(call, request.getDrainNodes());
            case PROVIDE_SHARD ->
                changeShards(call, ManagerRequest.newBuilder().setProvideShard(request.getProvideShard()));
            case SET_SHARD_MEMBERS ->
                changeShards(call, ManagerRequest.newBuilder().setSetShardMembers(request.getSetShardMembers()));
            case GET_ROSTER -> call.reply(rosters.apply(request.getGetRoster().getCaller()));
            case OPERATION_NOT_SET -> call.fail(ErrorCode.MALFORMED, "this node does not know the request");
        }
    }

    private static Audience audienceOf(NodeRequest request) {
        return switch (request.getOperationCase()) {
            case GET_MAP, GET_STATUS, OPERATION_NOT_SET -> Audience.USERS;
            case PROVIDE_POOL, FREE_SPACE -> Audience.WRITERS;
            case ABANDON_GROUPS, BALANCE, DRAIN_NODES, RESUME_DELETION, TRUST -> Audience.ADMINISTRATORS;
            case PROVIDE_SHARD, SET_SHARD_MEMBERS -> Audience.ADMINISTRATORS;
            case GET_ROSTER -> Audience.NODES;
        };
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
    private void status(Call call, GetStatus request) {
        manager.call(ManagerRequest.newBuilder().setGetStatus(request).build(), ClusterStatus.parser(), STATUS_TIMEOUT)
                .whenComplete((answer, failure) -> {
                    ClusterStatus status = failure == null ? answer : ownStatus.get();
                    call.reply(Audience.ADMINISTRATORS.includes(call.caller()) ? status : forAnybody(status));
                });
    }

    private void providePool(Call call, ProvidePool request) {
        ManagerRequest forwarded =
                ManagerRequest.newBuilder().setProvidePool(request).build();
        forward(call, forwarded, Pool.parser());
    }

    private void changeShards(Call call, ManagerRequest.Builder request) {
        forward(call, request.build(), Shard.parser());
    }

    private void drain(Call call, DrainNodes request) {
        ManagerRequest forwarded =
                ManagerRequest.newBuilder().setDrainNodes(request).build();
        forward(call, forwarded, DrainProgress.parser());
    }

    private void resumeDeletion(Call call, ResumeDeletion request) {
        ManagerRequest forwarded =
                ManagerRequest.newBuilder().setResumeDeletion(request).build();
        forward(call, forwarded, DeletionResumed.parser());
    }

    private void balance(Call call, BalanceSettings changes) {
        ManagerRequest forwarded =
                ManagerRequest.newBuilder().setBalance(changes).build();
        forward(call, forwarded, BalanceReport.parser());
    }

    private <T extends MessageLite> void forward(Call call, ManagerRequest request, Parser<T> answer) {
        Futures.when(
                manager.call(request, answer, CHANGE_TIMEOUT), call::reply, failure -> call.fail(failure.failure()));
    }

    private void freeSpace(Call call, FreeSpace request) {
        Futures.when(
                relief.ask(call.caller(), request),
                reply -> loop.execute(() -> call.reply(reply)),
                failure -> loop.execute(() -> call.fail(failure.failure())));
    }

    /** Health and space. It names what is shown, so that a new detail is for administrators. */
    private static ClusterStatus forAnybody(ClusterStatus status) {
        return ClusterStatus.newBuilder()
                .setHealth(status.getHealth())
                .setWritable(status.getWritable())
                .setUsedBytes(status.getUsedBytes())
                .setRedundantBytes(status.getRedundantBytes())
                .setCapacityBytes(status.getCapacityBytes())
                .setFreeBytes(status.getFreeBytes())
                .setReplicas(status.getReplicas())
                .build();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
    private void abandon(Call call, AbandonGroups request) {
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
