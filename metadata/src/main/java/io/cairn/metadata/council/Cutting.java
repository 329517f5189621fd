package io.cairn.metadata.council;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cairn.consensus.Key;
import io.cairn.metadata.consult.Council;
import io.cairn.metadata.errand.Jobs;
import io.cairn.metadata.host.Loop;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.snapshot.Clearance;
import io.cairn.metadata.snapshot.Watchlist;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Cut;
import io.cairn.metadata.stored.Finding;
import io.cairn.metadata.stored.Question;
import io.cairn.metadata.stored.Rest;
import io.cairn.metadata.stored.Unnamed;
import io.cairn.metadata.stored.Watch;
import io.cairn.protocol.wire.RequestId;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the snapshots of this shard's directories, where there are several shards. Every change below a directory needs a
 * clearance that leads through the directory's shard. So once all shards have forgotten the clearances that they had,
 * holding the top here stills the whole tree. The hold is in memory: a new leader has no cut, and holds nothing up.
 */
final class Cutting {
    private static final long HOLD = Duration.ofSeconds(1).toNanos();

    /** Two cuts may each wait for the other's tree, so they must not give up together. */
    private static final long STAGGER = Duration.ofMillis(50).toNanos();

    private static final int STAGGERS = 8;

    private record Attempt(Cut cut, CompletableFuture<Long> snapshot) {}

    private final Books books;
    private final Watchlist watchlist;
    private final Jobs jobs;
    private final Council council;
    private final Settling settling;
    private final Loop loop;
    private @Nullable Attempt current;
    private boolean naming;

    Cutting(Books books, Jobs jobs, Council council, Settling settling, Loop loop) {
        this.books = books;
        this.watchlist = books.copies().watchlist();
        this.jobs = jobs;
        this.council = council;
        this.settling = settling;
        this.loop = loop;
    }

    /** Names a snapshot that waits for that, unless it is under way. One that fails is tried at the next call. */
    void resume() {
        if (watchlist.holdsUnnamed() && !naming) {
            naming = true;
            var _ = jobs.run(this::name).whenComplete((_, _) -> naming = false);
        }
    }

    /** Gives the snapshot's number, with the tree held. A request that is sent again finds its cut. */
    CompletableFuture<Long> cut(Cut cut) {
        Attempt last = current;
        if (last != null
                && (!last.snapshot().isDone() || watchlist.hold() != null)
                && last.cut().equals(cut)) {
            return last.snapshot();
        }
        if (last != null && !last.snapshot().isDone()) {
            return last.snapshot()
                    .thenCompose(this::awaitRelease)
                    .thenCompose(_ -> CompletableFuture.failedFuture(Jobs.busy()));
        }
        Watchlist.Hold other = watchlist.hold();
        if (other != null) {
            return awaitRelease(other.snapshot()).thenCompose(_ -> CompletableFuture.failedFuture(Jobs.busy()));
        }
        Attempt attempt = new Attempt(cut, new CompletableFuture<>());
        current = attempt;
        var _ = hold(cut.getTop()).whenComplete((snapshot, failure) -> {
            if (failure == null) {
                loop.after(HOLD + council.shard() % STAGGERS * STAGGER, () -> giveUp(attempt));
                attempt.snapshot().complete(snapshot);
            } else {
                giveUp(attempt);
                attempt.snapshot().completeExceptionally(failure);
            }
        });
        return attempt.snapshot();
    }

    /** For a request that has got its final answer. Completes once its snapshot, if it made one, has its name. */
    CompletableFuture<Void> answered(RequestId request, long snapshot) {
        Attempt last = current;
        if (last != null
                && last.snapshot().isDone()
                && last.cut()
                        .getRequest()
                        .equals(request.toBuilder().clearConfirmedBelow().build())) {
            giveUp(last);
        }
        resume();
        return awaitRelease(snapshot);
    }

    CompletableFuture<Void> awaitRelease(long snapshot) {
        Watchlist.Hold hold = watchlist.hold();
        return hold != null && hold.snapshot() == snapshot
                ? hold.released().thenRunAsync(() -> {}, loop)
                : completedFuture(null);
    }

    /** This shard's part in bringing a tree to rest, for a cut or for a quota. */
    CompletableFuture<Finding.Builder> rest(Rest rest) {
        return jobs.call(scope -> {
            books.cuts().rest(scope.transaction(), scope.guard(), rest);
            return Finding.newBuilder()
                    .setClosure(rest.getClose() ? books.cuts().doors().close(rest.getTop()) : 0);
        });
    }

    /** This shard's part in any shard's cut. What it has decided is in place before the cut goes on. */
    CompletableFuture<Finding.Builder> watch(Watch watch) {
        return jobs.call(scope -> {
                    watchlist.watch(scope.span(), watch.getSnapshot(), watch.getShards());
                    return Finding.newBuilder()
                            .setYes(books.cuts().resume(scope.transaction(), scope.guard(), watch.getTop()))
                            .setClosure(books.cuts().doors().open(scope.guard(), watch.getTop()));
                })
                .thenCompose(finding -> {
                    CompletableFuture<Finding.Builder> drained = new CompletableFuture<>();
                    books.links().outbox().whenDrained(() -> drained.complete(finding));
                    return drained;
                });
    }

    private CompletableFuture<Long> hold(long top) {
        Rest.Builder rest = Rest.newBuilder().setTop(top);
        return council.askAll(Question.newBuilder().setRest(rest))
                .thenCompose(_ -> council.askAll(
                        Question.newBuilder().setRest(rest.setPause(true).setClose(true))))
                .thenCompose(rested -> jobs.call(scope -> number(scope, top, rested.size()))
                        .thenCompose(snapshot -> watchAll(top, snapshot, rested)));
    }

    private CompletableFuture<Long> watchAll(long top, long snapshot, List<Finding> rested) {
        return council.askAll(Question.newBuilder()
                        .setWatch(Watch.newBuilder()
                                .setTop(top)
                                .setSnapshot(snapshot)
                                .setShards(rested.size())))
                .thenCompose(watched ->
                        isStill(rested, watched) ? settling.settle() : CompletableFuture.failedFuture(Jobs.busy()))
                .thenApply(_ -> snapshot);
    }

    /** Whether each shard is at rest, and has let nothing into the tree since it closed that. */
    private static boolean isStill(List<Finding> rested, List<Finding> watched) {
        return rested.size() == watched.size()
                && IntStream.range(0, rested.size())
                        .allMatch(i -> watched.get(i).getYes()
                                && watched.get(i).getTerm() == rested.get(i).getTerm()
                                && watched.get(i).getClosure() == rested.get(i).getClosure());
    }

    /** From here on the top stays in this shard. */
    private long number(Scope scope, long top, int shardCount) throws Refusal {
        SpanningTransaction span = scope.span();
        if (span.local().get(Tables.LOCATORS, Key.of(top)) == null
                || !books.copies().hasRoom(false)) {
            throw Jobs.busy();
        }
        long snapshot = books.ids().next(span);
        watchlist.watch(span, snapshot, shardCount);
        span.onSealed(() -> watchlist.hold(top, snapshot));
        return snapshot;
    }

    private void giveUp(Attempt attempt) {
        Watchlist.Hold hold = watchlist.hold();
        if (attempt.equals(current) && hold != null && !watchlist.holdsUnnamed()) {
            watchlist.release(hold.snapshot());
        }
    }

    /** The tree has been held since the request was decided, so the name is still free. */
    private void name(Scope scope) throws Refusal {
        Unnamed waiting = requireNonNull(scope.transaction().get(Tables.UNNAMED, Key.EMPTY));
        Inode top = new Inode(Place.fromBytes(waiting.getPlace().toByteArray()), waiting.getTop());
        Clearance.afresh(scope.span(), watchlist, top.number()).requireName(top.place());
        scope.editor().add(scope.tree().referenced(top.place().directory()), top);
        scope.transaction().delete(Tables.UNNAMED, Key.EMPTY);
        scope.span().onSealed(() -> watchlist.release(top.number()));
    }
}
