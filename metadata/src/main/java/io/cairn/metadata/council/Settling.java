package io.cairn.metadata.council;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cairn.metadata.consult.Council;
import io.cairn.metadata.errand.Jobs;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.space.Backlog;
import io.cairn.metadata.stored.Finding;
import io.cairn.metadata.stored.Question;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Makes totals exact over all shards. Each round takes every change one shard further up, so after n rounds an earlier
 * change has arrived, or has been mailed n times. If nothing has been mailed that often, they have all arrived, however
 * many new changes keep coming.
 */
final class Settling {
    private final Books books;
    private final Jobs jobs;
    private final Council council;
    private final Postman postman;
    private boolean ticking;

    Settling(Books books, Jobs jobs, Council council, Postman postman) {
        this.books = books;
        this.jobs = jobs;
        this.council = council;
        this.postman = postman;
    }

    /** Called each second, so that totals come one shard further in that time. */
    void tick() {
        if (!ticking && (!books.space().backlog().isEmpty() || postman.hasNews())) {
            ticking = true;
            // A directory that is locked for long holds up no other's mail.
            var _ = flush().thenAccept(_ -> {})
                    .exceptionallyCompose(_ -> postman.deliverAll().thenAccept(_ -> {}))
                    .whenComplete((_, _) -> ticking = false);
        }
    }

    CompletableFuture<Void> settle() {
        return round(1, List.of(), books.nanoClock().getAsLong());
    }

    /** This shard's part in a round. */
    CompletableFuture<Finding.Builder> flush() {
        Backlog backlog = books.space().backlog();
        long mark = backlog.mark();
        return jobs.repeat(scope -> {
                    boolean any = backlog.hasAnyBefore(mark);
                    if (any) {
                        backlog.reportSome(scope.span());
                    }
                    return any;
                })
                .thenCompose(_ -> postman.deliverAll())
                .thenApply(_ -> Finding.newBuilder().setHops(postman.recentHops()));
    }

    private CompletableFuture<Void> round(int number, List<Long> terms, long start) {
        return council.askAll(Question.newBuilder().setFlush(true)).thenCompose(findings -> {
            List<Long> now = findings.stream().map(Finding::getTerm).toList();
            // Hops are counted in leaders' memories, and not for long.
            if ((number > 1 && !now.equals(terms)) || books.nanoClock().getAsLong() - start > Postman.MEMORY / 2) {
                return CompletableFuture.failedFuture(Jobs.busy());
            }
            return findings.stream().allMatch(finding -> finding.getHops() < number)
                    ? completedFuture(null)
                    : round(number + 1, now, start);
        });
    }
}
