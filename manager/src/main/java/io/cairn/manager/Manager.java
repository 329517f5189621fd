package io.cairn.manager;

import com.google.protobuf.MessageLite;
import io.cairn.consensus.Group;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Outcome;
import io.cairn.manager.map.MapFeed;
import io.cairn.manager.map.MapPolls;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.BalanceReport;
import io.cairn.protocol.wire.CommittedEpoch;
import io.cairn.protocol.wire.DeletionResumed;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.GroupsAbandoned;
import io.cairn.protocol.wire.ManagerRequest;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.ReportTaken;
import io.cairn.protocol.wire.Shard;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** This node's member of the manager. Register it for {@code SERVICE_MANAGER}, on the loop that it was started with. */
public final class Manager implements Handler, LeadershipListener {
    /** How long a request for a newer map is held when there is none. */
    public static final Duration POLL_PATIENCE = Duration.ofSeconds(5);

    private static final System.Logger LOG = System.getLogger(Manager.class.getName());
    private static final long TICK_MILLIS = 250;

    /**
     * What a member is told by its node.
     *
     * @param node the name of this node
     * @param founders the nodes of the first map, from {@link Seats#founding}, should this member be the one to make it
     * @param gracePeriod how long a node may be away before it is replaced
     * @param nanoClock a monotonic clock; the manager reads no other
     */
    public record Settings(String node, List<Node> founders, Duration gracePeriod, LongSupplier nanoClock) {}

    private final MapFeed feed = new MapFeed();
    private final Settings settings;
    private final Group group;
    private final ScheduledExecutorService loop;
    private final MapPolls polls;
    private @Nullable Term term;
    private @Nullable Future<?> ticks;

    private Manager(Settings settings, Group group, ScheduledExecutorService loop) {
        this.settings = settings;
        this.group = group;
        this.loop = loop;
        this.polls = new MapPolls(feed, loop, POLL_PATIENCE);
    }

    /** Starts the group. The manager holds nothing else, and ends with its loop. */
    public static Manager start(Settings settings, Group group, ScheduledExecutorService loop) {
        Manager manager = new Manager(settings, group, loop);
        group.start(loop, manager);
        return manager;
    }

    @Override
    public void gained(Leadership leadership) {
        try {
            StoredFormat.establish(leadership);
        } catch (CairnException unknown) {
            Events.ELECTION.error(settings.node() + " cannot lead the manager: " + unknown.getMessage());
            return;
        }
        Term started = new Term(settings, leadership, feed, loop, polls::wake);
        term = started;
        // Each tick is a task of its own, because a periodic task that throws is never run again.
        ticks = loop.scheduleWithFixedDelay(
                () -> loop.execute(started::plan), TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
        Events.ELECTION.info(settings.node() + " now leads the manager, from epoch "
                + feed.map().epoch());
    }

    @Override
    public void lost() {
        if (ticks != null) {
            ticks.cancel(false);
        }
        term = null;
        polls.dismiss();
        LOG.log(Level.INFO, "No longer leading the manager");
    }

    @Override
    public void handle(Call call) throws CairnException {
        Audience.NODES.require(call.caller());
        ManagerRequest request = call.request(ManagerRequest.parser());
        Term leading = term;
        if (leading == null) {
            call.fail(notLeader());
            return;
        }
        Requests requests = leading.requests();
        switch (request.getOperationCase()) {
            case REPORT -> {
                leading.hear(request.getReport());
                call.reply(ReportTaken.getDefaultInstance());
            }
            case CHAIN_REPORT -> {
                leading.hear(request.getChainReport());
                replyOnceConfirmed(leading, call, this::committedEpoch);
            }
            case GET_MAP -> polls.await(request.getGetMap().getHaveEpoch(), call::reply);
            case GET_STATUS -> replyOnceConfirmed(leading, call, () -> leading.status(request.getGetStatus()));
            case ABANDON_GROUPS -> {
                List<Long> abandoned =
                        requests.abandon(request.getAbandonGroups().getGroupsList());
                replyOnceConfirmed(leading, call, GroupsAbandoned.newBuilder().addAllGroups(abandoned)::build);
            }
            case PROVIDE_POOL -> {
                Pool pool = requests.providePool(request.getProvidePool());
                replyOnceConfirmed(leading, call, () -> pool);
            }
            case PROVIDE_SHARD -> {
                Shard shard = requests.provideShard(request.getProvideShard().getId())
                        .orElseThrow(() -> new CairnException(ErrorCode.UNAVAILABLE, "the shard is being founded"));
                replyOnceConfirmed(leading, call, () -> shard);
            }
            case SET_SHARD_MEMBERS -> {
                Shard first =
                        requests.setShardMembers(request.getSetShardMembers().getMembers());
                replyOnceConfirmed(leading, call, () -> first);
            }
            case DRAIN_NODES -> {
                requests.drain(request.getDrainNodes());
                replyOnceConfirmed(leading, call, () -> requests.progressOf(request.getDrainNodes()));
            }
            case RESUME_DELETION -> {
                DeletionResumed.Builder resumed =
                        DeletionResumed.newBuilder().setWasSuspended(requests.resumeDeletion());
                replyOnceConfirmed(leading, call, resumed::build);
            }
            case BALANCE -> {
                BalanceReport report = leading.balancer().adjust(request.getBalance());
                replyOnceConfirmed(leading, call, () -> report);
            }
            case TRUST -> leading.trust().answer(request.getTrust(), call, this::notLeader);
            case OPERATION_NOT_SET -> call.fail(ErrorCode.MALFORMED, "the manager does not know this request");
        }
    }

    private void replyOnceConfirmed(Term leading, Call call, Supplier<MessageLite> answer) {
        leading.confirm(outcome -> {
            if (outcome == Outcome.COMMITTED) {
                call.reply(answer.get());
            } else {
                call.fail(notLeader());
            }
        });
    }

    private CommittedEpoch committedEpoch() {
        return CommittedEpoch.newBuilder().setEpoch(feed.map().epoch()).build();
    }

    private Failure notLeader() {
        return Failure.newBuilder()
                .setCode(ErrorCode.NOT_LEADER)
                .setMessage(settings.node() + " does not lead the manager")
                .setLeader(group.leader().orElse(""))
                .build();
    }
}
