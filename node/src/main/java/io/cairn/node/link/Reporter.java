package io.cairn.node.link;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ManagerRequest;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.ReportTaken;
import io.netty.channel.EventLoop;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells the manager how this node is: twice a second, and at once when there is news. */
final class Reporter {
    private static final System.Logger LOG = System.getLogger(Reporter.class.getName());
    private static final Duration PERIOD = Duration.ofMillis(500);
    private static final Duration SEARCH_PAUSE = Duration.ofMillis(40);
    private static final Duration TIMEOUT = Duration.ofMillis(800);
    /** A node that restarts at another address is refused until its earlier process has been silent for 3 s. */
    private static final int LASTING_REFUSALS = 8;

    private final Set<Long> awaitedGroups = new HashSet<>();
    private final EventLoop loop;
    private final ManagerCalls manager;
    private final OwnReport own;
    private final Consumer<NodeReport> onReport;
    private final Runnable onTaken;
    private @Nullable Future<?> timer;
    private boolean started;
    private boolean inFlight;
    private boolean hasNews;
    private int refusals;
    private String refusal = "";

    /** Both callbacks run on the loop. */
    Reporter(EventLoop loop, ManagerCalls manager, OwnReport own, Consumer<NodeReport> onReport, Runnable onTaken) {
        this.loop = loop;
        this.manager = manager;
        this.own = own;
        this.onReport = onReport;
        this.onTaken = onTaken;
    }

    void start() {
        started = true;
        send();
    }

    /** Unlike the other methods, any thread may call this. */
    void reportNow() {
        loop.execute(this::send);
    }

    /** Has the next report say that a client waits for a group. */
    void mentionAwaited(long group) {
        awaitedGroups.add(group);
    }

    /** Why the manager turns this node away; empty if it does not. */
    String refusal() {
        return refusal;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
    private void send() {
        hasNews = inFlight;
        if (inFlight || !started) {
            return;
        }
        inFlight = true;
        if (timer != null) {
            timer.cancel(false);
        }
        NodeReport report =
                own.get().toBuilder().addAllAwaitedGroups(awaitedGroups).build();
        awaitedGroups.clear();
        onReport.accept(report);
        ManagerRequest request = ManagerRequest.newBuilder().setReport(report).build();
        manager.call(request, ReportTaken.parser(), TIMEOUT).whenComplete((_, failure) -> {
            inFlight = false;
            Duration pause = failure == null ? taken() : failed(CairnException.from(failure));
            timer = loop.schedule(this::send, pause.toMillis(), TimeUnit.MILLISECONDS);
        });
    }

    private Duration taken() {
        refusal = "";
        refusals = 0;
        manager.answered();
        onTaken.run();
        return hasNews ? Duration.ZERO : PERIOD;
    }

    private Duration failed(CairnException cause) {
        manager.failed(cause.failure());
        if (cause.code() != ErrorCode.EEXIST && cause.code() != ErrorCode.UNAUTHENTICATED) {
            return SEARCH_PAUSE;
        }
        if (++refusals >= LASTING_REFUSALS && !refusal.equals(cause.failure().getMessage())) {
            refusal = cause.failure().getMessage();
            LOG.log(Level.ERROR, () -> "The manager refuses this node: " + refusal);
        }
        return PERIOD;
    }
}
