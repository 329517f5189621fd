package io.cairn.metadata.council;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cairn.metadata.consult.Council;
import io.cairn.metadata.consult.Mail;
import io.cairn.metadata.errand.Jobs;
import io.cairn.metadata.relayout.RelayoutQueue;
import io.cairn.metadata.relayout.RelayoutQueue.Stage;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.space.Debts;
import io.cairn.metadata.stored.Delivery;
import io.cairn.metadata.stored.Finding;
import io.cairn.metadata.stored.Letter;
import io.cairn.metadata.stored.Question;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes this shard's debts and letters to the others, in rounds, and acts on theirs. */
final class Postman {
    /** A count of hops is remembered for one to two of these. */
    static final long MEMORY = Duration.ofSeconds(5).toNanos();

    private final Books books;
    private final Jobs jobs;
    private final Council council;
    private boolean underWay;
    private @Nullable CompletableFuture<?> next;

    /** The last leader may just have mailed something. */
    private int hops = 1;

    private int earlierHops;
    private long countedSince;

    Postman(Books books, Jobs jobs, Council council) {
        this.books = books;
        this.jobs = jobs;
        this.council = council;
        this.countedSince = books.nanoClock().getAsLong();
    }

    boolean hasNews() {
        return books.mail().hasNews() || books.space().debts().hasNews();
    }

    /** Completes when all that is owed or posted by now has been acknowledged. */
    CompletableFuture<?> deliverAll() {
        CompletableFuture<?> round = Objects.requireNonNullElseGet(next, CompletableFuture::new);
        next = round;
        startNext();
        return round;
    }

    /** The most shards that anything which was mailed of late had passed. */
    int recentHops() {
        long now = books.nanoClock().getAsLong();
        if (now - countedSince >= MEMORY) {
            earlierHops = now - countedSince >= 2 * MEMORY ? 0 : hops;
            hops = 0;
            countedSince = now;
        }
        return Math.max(hops, earlierHops);
    }

    static void receive(Scope scope, Delivery delivery) {
        RelayoutQueue queue = new RelayoutQueue(scope.transaction());
        for (Letter letter : Mail.open(scope.transaction(), delivery)) {
            switch (letter.getContentCase()) {
                case DEBT -> {
                    scope.ledger().receive(letter.getInode(), letter.getDebt());
                    if (letter.getDebt().getReleased() > 0) {
                        scope.editor().disposal().tidy(letter.getInode());
                    }
                }
                case SEARCH -> queue.put(letter.getInode(), Stage.SEARCH, letter.getSearch().toBuilder());
                case COPY -> queue.put(letter.getInode(), Stage.COPY, letter.getCopy().toBuilder());
                case CONTENT_NOT_SET -> throw new IllegalStateException("a shard runs a newer Cairn: " + letter);
            }
        }
    }

    private void startNext() {
        CompletableFuture<?> round = next;
        if (underWay || round == null) {
            return;
        }
        next = null;
        underWay = true;
        // Letters go out even if some debt's directory cannot be found.
        CompletableFuture<?> posted = books.space().debts().takeNews() ? postAfter(0) : completedFuture(null);
        var _ = posted.handle((_, _) -> null)
                .thenCompose(_ -> sendAll())
                .thenCompose(_ -> posted)
                .whenComplete((_, failure) -> {
                    underWay = false;
                    if (failure == null) {
                        round.complete(null);
                    } else {
                        books.space().debts().someAreLeft();
                        books.mail().someAreLeft();
                        round.completeExceptionally(failure);
                    }
                    startNext();
                });
    }

    private CompletableFuture<Void> postAfter(long directory) {
        return jobs.call(scope -> Debts.postSome(scope.span(), books.mail(), directory))
                .thenCompose(last -> last == 0 ? completedFuture(null) : postAfter(last));
    }

    private CompletableFuture<Void> sendAll() {
        return !books.mail().takeNews()
                ? completedFuture(null)
                : jobs.call(scope -> Mail.addressees(scope.transaction()))
                        .thenCompose(shards -> CompletableFuture.allOf(shards.stream()
                                .map(shard -> sendTo(shard, List.of()))
                                .toArray(CompletableFuture[]::new)));
    }

    private CompletableFuture<Void> sendTo(int shard, List<Letter> acknowledged) {
        return jobs.call(scope -> {
                    Mail.acknowledge(scope.transaction(), shard, acknowledged);
                    return Mail.to(scope.transaction(), shard);
                })
                .thenCompose(letters -> letters.isEmpty()
                        ? completedFuture(null)
                        : send(shard, letters).thenCompose(_ -> sendTo(shard, letters)));
    }

    private CompletableFuture<Finding> send(int shard, List<Letter> letters) {
        Delivery.Builder delivery =
                Delivery.newBuilder().setFrom(council.shard()).addAllLetters(letters);
        return council.ask(shard, Question.newBuilder().setDeliver(delivery)).whenComplete((_, _) -> {
            recentHops();
            letters.forEach(letter -> hops = Math.max(hops, letter.getDebt().getHops()));
        });
    }
}
