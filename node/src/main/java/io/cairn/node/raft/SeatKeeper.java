package io.cairn.node.raft;

import static java.util.stream.Collectors.toSet;

import io.cairn.consensus.Leadership;
import io.cairn.manager.member.Seats;
import io.cairn.node.link.Peers;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.Restores;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.RaftCall;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.SeatReport;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds this node's seat in one group for as long as the roster gives it one, on a thread that may block on the disk.
 *
 * <p>A member that has forgotten its votes or its log must not act as its old self. So files that are behind their
 * witnesses are never opened: the seat is forfeited, the other members remove it, and it is offered afresh.
 */
final class SeatKeeper implements Closeable {
    private static final System.Logger LOG = System.getLogger(SeatKeeper.class.getName());
    private static final Duration STAMP_PERIOD = Duration.ofMinutes(1);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(250);

    private final CompletableFuture<Void> resigned = new CompletableFuture<>();
    private final int id;
    private final Premises premises;
    private final SeatDirectory directory;
    private final MembershipStep membership;
    private final ScheduledThreadPoolExecutor thread;
    private final SeatReport.Builder state;
    private volatile SeatReport report;
    private volatile @Nullable OpenGroup open;

    /** Of the last roster that was followed. Stamps rise to no later one, so they show if the files precede a restore. */
    private long epoch;

    private long takenOffer;
    private boolean changingMembers;
    private boolean resigns;

    @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
    SeatKeeper(int id, Premises premises) {
        this.id = id;
        this.premises = premises;
        this.directory = new SeatDirectory(premises.directory(), id);
        this.membership = new MembershipStep(id, premises.name());
        this.state = SeatReport.newBuilder().setGroup(id);
        this.report = state.build();
        this.thread = new ScheduledThreadPoolExecutor(
                1,
                Thread.ofPlatform()
                        .name(SeatDirectory.nameOf(id) + "-seat")
                        .daemon()
                        .factory(),
                new ThreadPoolExecutor.DiscardPolicy());
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        thread.scheduleWithFixedDelay(
                this::restamp, STAMP_PERIOD.toMillis(), STAMP_PERIOD.toMillis(), TimeUnit.MILLISECONDS);
    }

    SeatReport report() {
        OpenGroup running = open;
        return running == null
                ? report
                : report.toBuilder().setBusy(running.busy()).build();
    }

    /** Hands over the leadership, now and whenever it comes back. Completes once no hand-over is due or under way. */
    CompletableFuture<Void> resign() {
        thread.execute(() -> resigns = true);
        reconsider();
        return resigned;
    }

    /** Any thread may call this. */
    void reconsider() {
        thread.execute(() -> {
            try {
                follow(premises.peers().roster());
                publish();
                if (resigns && !state.getLeads() && !changingMembers) {
                    resigned.complete(null);
                }
            } catch (IOException | RuntimeException e) {
                thread.shutdown();
                premises.onFailure().accept(e instanceof IOException known ? known : CairnException.from(e));
            }
        });
    }

    private void follow(Roster roster) throws IOException {
        if (Restores.before(roster.getEpoch()) > Restores.before(epoch)) {
            yieldToRestore(roster);
        }
        epoch = roster.getEpoch();
        Node self = Peers.find(roster, premises.name()).orElse(Node.getDefaultInstance());
        // An entry of an earlier process may be long out of date, so nothing is deleted or changed on its word.
        boolean current = self.getIncarnation() == premises.incarnation();
        Seat seat = Seats.of(self, id).orElse(null);
        if (seat == null) {
            if (current) {
                vacate();
            }
            return;
        }
        boolean offered = (seat.getState() == Seat.State.JOINING || Seats.isFounders(seat))
                && seat.getOfferedTo() == premises.incarnation();
        if (offered && seat.getSinceEpoch() != takenOffer) {
            takenOffer = seat.getSinceEpoch();
            vacate();
            open(seat, Seats.isFounders(seat) ? holdersIn(roster) : Set.of());
        } else if (open == null && state.getForfeit().isEmpty()) {
            resume(seat);
        }
        OpenGroup running = open;
        if (running != null) {
            lead(running.group(), roster, current);
        }
    }

    /** A node that a restore went without may have the only files that are newer than the backup, so they are kept. */
    private void yieldToRestore(Roster roster) throws IOException {
        long stamp = directory.stamp();
        if (stamp > 0 && stamp < Restores.rangeOf(roster.getEpoch())) {
            Events.BACKUP.warn("%s sets its files of %s aside, since that was restored from a backup"
                    .formatted(premises.name(), Seats.describe(id)));
            shut();
            directory.setAside(roster.getEpoch());
            state.clear().setGroup(id);
        }
    }

    private void resume(Seat seat) throws IOException {
        long stamp = directory.stamp();
        long witnessedHere =
                Math.max(directory.witnessed(), premises.witnesses().stampOf(id));
        long witnessed = Math.max(seat.getWitnessed(), witnessedHere);
        if (stamp > 0 && stamp >= witnessed && directory.lineage() == seat.getLineage()) {
            open(seat, Set.of());
        } else if (witnessed == 0
                && seat.getOfferedTo() == 0
                && premises.founders().contains(premises.name())) {
            open(seat, premises.founders());
        } else {
            String fault = stamp == 0 ? "is missing" : "is older than the cluster has seen it";
            state.setForfeit(directory.path() + " " + fault);
            Events.DAMAGE.warn(state.getForfeit() + ", so this node takes no part in " + Seats.describe(id));
        }
    }

    private Set<String> holdersIn(Roster roster) {
        return Seats.holders(roster.getNodesList(), id).stream()
                .map(Node::getName)
                .collect(toSet());
    }

    private void open(Seat seat, Set<String> founders) throws IOException {
        RaftCall self = RaftCall.newBuilder()
                .setMember(premises.name())
                .setRestores(Restores.before(Math.max(epoch, directory.stamp())))
                .setLineage(seat.getLineage())
                .build();
        OpenGroup opened = new OpenGroup(id, directory.path(), self, founders, premises, this::reconsider);
        open = opened;
        directory.recordLineage(seat.getLineage());
        state.setStamp(directory.advance(epoch)).setLineage(seat.getLineage());
        opened.serve();
        LOG.log(Level.INFO, () -> "Holding a seat in " + Seats.describe(id));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Either outcome leads to another look.
    private void lead(WatchedGroup group, Roster roster, boolean current) {
        Leadership leadership = group.leadership();
        state.setLeads(leadership != null);
        if (leadership == null) {
            state.clearSettledEpoch();
        } else if (current && !changingMembers) {
            Optional<CompletableFuture<Void>> step = membership.take(group, leadership.term(), roster, resigns);
            changingMembers = step.isPresent();
            step.ifPresentOrElse(
                    change -> change.whenComplete((_, failure) -> afterChange(failure)),
                    () -> state.setSettledEpoch(roster.getEpoch()));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task cannot fail.
    private void afterChange(@Nullable Throwable failure) {
        if (failure != null) {
            LOG.log(Level.INFO, () -> "The members of " + Seats.describe(id) + " cannot change yet: " + failure);
        }
        thread.schedule(
                () -> {
                    changingMembers = false;
                    reconsider();
                },
                failure == null ? 0 : RETRY_PAUSE.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    private void restamp() {
        try {
            if (open != null) {
                state.setStamp(directory.advance(epoch));
                publish();
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> "Cannot stamp " + directory.path() + ": " + e);
        }
    }

    private void vacate() throws IOException {
        shut();
        directory.delete();
        state.clear().setGroup(id);
    }

    private void shut() throws IOException {
        OpenGroup closing = open;
        open = null;
        if (closing != null) {
            closing.close();
        }
    }

    private void publish() {
        SeatReport previous = report;
        report = state.build();
        if (!report.equals(previous)) {
            premises.onNews().run();
        }
    }

    @Override
    public void close() throws IOException {
        thread.close();
        shut();
    }
}
