package io.cairn.node.link;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.client.cluster.Futures;
import io.cairn.manager.status.Brief;
import io.cairn.node.job.Relief;
import io.cairn.node.trust.Registrar;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.wire.BalanceReport;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DeletionResumed;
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
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Shard;
import java.time.Duration;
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

    NodeService(
            BiConsumer<GetMap, Consumer<MapUpdate>> maps,
            Function<Node, Roster> rosters,
            ManagerCalls manager,
            Supplier<ClusterStatus> ownStatus,
            Relief relief,
            Registrar registrar) {
        this.maps = maps;
        this.rosters = rosters;
        this.manager = manager;
        this.ownStatus = ownStatus;
        this.relief = relief;
        this.registrar = registrar;
    }

    @Override
    public void handle(Call call) throws CairnException {
        NodeRequest request = call.request(NodeRequest.parser());
        audienceOf(request).require(call.caller());
        ManagerRequest.Builder onward = ManagerRequest.newBuilder();
        switch (request.getOperationCase()) {
            case GET_MAP -> maps.accept(request.getGetMap(), call::reply);
            case GET_STATUS -> status(call, request.getGetStatus());
            case ABANDON_GROUPS -> abandon(call, onward.setAbandonGroups(request.getAbandonGroups()));
            case PROVIDE_POOL -> forward(call, onward.setProvidePool(request.getProvidePool()), Pool.parser());
            case FREE_SPACE -> freeSpace(call, request.getFreeSpace());
            case RESUME_DELETION ->
                forward(call, onward.setResumeDeletion(request.getResumeDeletion()), DeletionResumed.parser());
            case BALANCE -> forward(call, onward.setBalance(request.getBalance()), BalanceReport.parser());
            case TRUST -> registrar.administer(call, request.getTrust());
            case DRAIN_NODES -> forward(call, onward.setDrainNodes(request.getDrainNodes()), DrainProgress.parser());
            case PROVIDE_SHARD -> forward(call, onward.setProvideShard(request.getProvideShard()), Shard.parser());
            case SET_SHARD_MEMBERS ->
                forward(call, onward.setSetShardMembers(request.getSetShardMembers()), Shard.parser());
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

    private void status(Call call, GetStatus asked) {
        boolean seesAll = Audience.ADMINISTRATORS.includes(call.caller());
        GetStatus request =
                seesAll ? asked : GetStatus.newBuilder().setBrief(true).build();
        Consumer<ClusterStatus> reply = status -> call.reply(seesAll ? status : forAnybody(status));
        Futures.when(
                manager.call(
                        ManagerRequest.newBuilder().setGetStatus(request).build(),
                        ClusterStatus.parser(),
                        STATUS_TIMEOUT),
                reply,
                _ -> reply.accept(
                        request.getBrief() ? new Brief(ownStatus.get()).about(request.getNode()) : ownStatus.get()));
    }

    private <T extends MessageLite> void forward(Call call, ManagerRequest.Builder request, Parser<T> answer) {
        Futures.when(
                manager.call(request.build(), answer, CHANGE_TIMEOUT),
                call::reply,
                failure -> call.fail(failure.failure()));
    }

    private void freeSpace(Call call, FreeSpace request) {
        Futures.when(relief.ask(call.caller(), request), call::reply, failure -> call.fail(failure.failure()));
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

    private void abandon(Call call, ManagerRequest.Builder request) {
        Futures.when(
                manager.call(request.build(), GroupsAbandoned.parser(), CHANGE_TIMEOUT),
                call::reply,
                _ -> call.fail(
                        ErrorCode.UNAVAILABLE,
                        "the manager did not answer, so the loss may or may not be accepted. Asking again is safe."));
    }
}
