package io.cairn.metadata.council;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cairn.metadata.consult.Council;
import io.cairn.metadata.errand.Jobs;
import io.cairn.metadata.host.Loop;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.snapshot.Copies;
import io.cairn.metadata.snapshot.Watchlist;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.stored.Question;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/** Fills the snapshots that reach over several shards, in jobs, and finds out when all shards are done with one. */
final class SpreadCopying {
    /** Between two steps, so that callers' requests pass first. */
    private static final long PAUSE = Duration.ofMillis(1).toNanos();

    private static final long PAUSE_AFTER_FAILURE = Duration.ofMillis(100).toNanos();
    private static final long POLL = Duration.ofMillis(250).toNanos();

    private final Copies copies;
    private final Watchlist watchlist;
    private final Jobs jobs;
    private final Council council;
    private final Loop loop;
    private final LongSupplier nanoClock;

    /** Many tries may want the same part. */
    private final Map<Place, CompletableFuture<?>> filling = new HashMap<>();

    private boolean stepping;
    private boolean polling;
    private boolean deposed;

    SpreadCopying(Books books, Jobs jobs, Council council, Loop loop) {
        this.copies = books.copies();
        this.watchlist = copies.watchlist();
        this.jobs = jobs;
        this.council = council;
        this.loop = loop;
        this.nanoClock = books.nanoClock();
    }

    /** Does what a try was waiting for, or a part of it. */
    CompletableFuture<?> fill(Place place) {
        CompletableFuture<?> done = filling.get(place);
        if (done == null) {
            done = jobs.run(scope -> copies.fillOver(scope.span(), place))
                    .whenComplete((_, _) -> filling.remove(place));
            filling.put(place, done);
        }
        return done;
    }

    /** Starts the background work, if there is any and it is not under way. */
    void resume() {
        if (!stepping && !deposed && ((copies.isSpread() && copies.anyRunning()) || watchlist.anyEnded())) {
            stepping = true;
            loop.after(PAUSE, this::step);
        }
        if (!polling && !deposed && copies.isSpread()) {
            polling = true;
            loop.after(POLL, this::poll);
        }
    }

    void end() {
        deposed = true;
    }

    private void step() {
        var _ = jobs.run(scope -> {
                    if (watchlist.anyEnded()) {
                        watchlist.sweep(scope.span());
                    } else if (copies.anyRunning()) {
                        copies.stepOver(scope.span());
                    }
                })
                .whenComplete((_, failure) -> {
                    if (failure == null) {
                        stepped();
                    } else {
                        copies.skip();
                        loop.after(PAUSE_AFTER_FAILURE, this::stepped);
                    }
                });
    }

    private void stepped() {
        stepping = false;
        resume();
    }

    /** If every shard has been idle for longer than the round took, there was an instant at which they all were. */
    private void poll() {
        Set<Long> idle = new HashSet<>(watchlist.snapshots());
        copies.busy().forEach(idle::remove);
        long start = nanoClock.getAsLong();
        CompletableFuture<?> round = idle.isEmpty() || deposed
                ? completedFuture(null)
                : council.askAll(Question.newBuilder().setListBusy(true)).thenCompose(findings -> {
                    findings.forEach(finding -> finding.getBusyList().forEach(idle::remove));
                    return idle.isEmpty() || nanoClock.getAsLong() - start >= Watchlist.LINGER / 2
                            ? completedFuture(null)
                            : jobs.run(scope -> watchlist.end(scope.span(), idle));
                });
        var _ = round.whenComplete((_, _) -> {
            polling = false;
            resume();
        });
    }
}
