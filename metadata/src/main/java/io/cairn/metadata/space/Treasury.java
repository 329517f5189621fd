package io.cairn.metadata.space;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cairn.metadata.consult.Council;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.Allot;
import io.cairn.metadata.stored.Allowance;
import io.cairn.metadata.stored.Count;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Finding;
import io.cairn.metadata.stored.Question;
import io.cairn.metadata.stored.Revoke;
import io.cairn.metadata.stored.Room;
import io.cairn.protocol.wire.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Shares out the room under the quotas of directories that were born in this shard. When a need does not fit, it takes
 * back what all shards have left and counts the tree again, so only exact totals refuse anything.
 */
public final class Treasury {
    private static final int MAX_POOLS = 1 << 16;
    private static final int MAX_WAITING = 16_384;

    /** An allowance is given this long to be used, or busy shards would keep taking each other's back. */
    private static final long GRACE = Duration.ofMillis(20).toNanos();

    private record Plea(Allot allot, CompletableFuture<Allowance> answer) {}

    private static final class Pool {
        private final List<Plea> waiting = new ArrayList<>();
        private boolean counting;
        private @Nullable Allowance terms;
        private Load left = Load.NONE;
        private CompletableFuture<?> grace = completedFuture(null);
    }

    private final Council council;
    private final long term;
    private final LongFunction<CompletableFuture<EntryRecord>> exactRecord;
    private final Map<Long, Pool> pools = new HashMap<>();
    private long serial;

    /** @param exactRecord gives a directory's, with totals that have every change from before the call */
    public Treasury(Council council, long term, LongFunction<CompletableFuture<EntryRecord>> exactRecord) {
        this.council = council;
        this.term = term;
        this.exactRecord = exactRecord;
    }

    static Room limitsOf(Policy policy) {
        return Room.newBuilder()
                .setBytes(policy.hasQuotaBytes() ? policy.getQuotaBytes() : Long.MAX_VALUE)
                .setFiles(policy.hasMaxFiles() ? policy.getMaxFiles() : Long.MAX_VALUE)
                .build();
    }

    public CompletableFuture<Allowance> allot(Allot allot) {
        if (pools.size() >= MAX_POOLS) {
            pools.values().removeIf(pool -> !pool.counting);
        }
        Pool pool = pools.computeIfAbsent(allot.getQuota(), _ -> new Pool());
        if (pool.waiting.size() >= MAX_WAITING) {
            return CompletableFuture.failedFuture(Refusal.overloaded());
        }
        Plea plea = new Plea(allot, new CompletableFuture<>());
        pool.waiting.add(plea);
        serve(allot.getQuota(), pool);
        return plea.answer();
    }

    /** For a quota that is about to be set. The tree may have grown while it had none. */
    public void forget(long quota) {
        Pool pool = pools.get(quota);
        if (pool != null) {
            pool.terms = null;
        }
    }

    private void serve(long quota, Pool pool) {
        if (pool.counting || pool.waiting.isEmpty()) {
            return;
        }
        List<Plea> pleas = List.copyOf(pool.waiting);
        pool.waiting.clear();
        pool.counting = true; // An answer may lead straight to another plea.
        List<Plea> unmet = new ArrayList<>();
        for (Plea plea : pleas) {
            Allowance terms = pool.terms;
            if (terms != null && terms.getLimits().equals(plea.allot().getLimits()) && fits(pool, plea)) {
                grant(pool, terms, plea);
            } else {
                unmet.add(plea);
            }
        }
        var _ = (unmet.isEmpty() ? completedFuture(null) : pool.grace.thenCompose(_ -> recount(quota, pool, unmet)))
                .whenComplete((_, failure) -> {
                    if (failure != null) {
                        unmet.forEach(plea -> plea.answer().completeExceptionally(failure));
                    }
                    pool.counting = false;
                    serve(quota, pool);
                });
    }

    private CompletableFuture<?> recount(long quota, Pool pool, List<Plea> pleas) {
        pool.terms = null;
        Count count = Count.newBuilder().setTerm(term).setNumber(++serial).build();
        Question.Builder revoke = Question.newBuilder()
                .setRevoke(Revoke.newBuilder().setQuota(quota).setCount(count));
        return promised(revoke)
                .thenCompose(before -> exactRecord.apply(quota).thenCompose(directory -> {
                    Allowance terms = Allowance.newBuilder()
                            .setCount(count)
                            .setLimits(limitsOf(directory.getPolicy()))
                            .setTotals(directory.getTotals())
                            .build();
                    pool.terms = terms;
                    pool.left = left(terms, before);
                    // A promise that was committed during the count is in the totals too. A second look shows it gone.
                    boolean isInDoubt = before > 0 && !pleas.stream().allMatch(plea -> fits(pool, plea));
                    return (isInDoubt ? promised(revoke) : completedFuture(before))
                            .thenAccept(after -> answerAll(pool, terms, pleas, left(terms, after)));
                }));
    }

    /** The bytes that writers in all shards may yet commit. Once a count has begun, they can only become fewer. */
    private CompletableFuture<Long> promised(Question.Builder revoke) {
        return council.askAll(revoke)
                .thenApply(findings ->
                        findings.stream().mapToLong(Finding::getPromised).sum());
    }

    private static Load left(Allowance terms, long promised) {
        return Load.of(terms.getLimits())
                .minus(Load.of(terms.getTotals()).plus(new Load(promised, 0)).growth());
    }

    /** Whoever fails only for what was given to another, or counted twice, waits for the next count. */
    private void answerAll(Pool pool, Allowance terms, List<Plea> pleas, Load counted) {
        for (Plea plea : pleas) {
            if (fits(pool, plea)) {
                grant(pool, terms, plea);
            } else if (Load.of(plea.allot().getNeed()).fitsIn(counted)) {
                pool.waiting.add(plea);
            } else {
                plea.answer()
                        .complete(terms.toBuilder().setLeft(counted.toRoom()).build());
            }
        }
    }

    private void grant(Pool pool, Allowance terms, Plea plea) {
        Load share = pool.left.growth().dividedBy(2 * council.shardCount());
        Load granted = Load.of(plea.allot().getNeed()).atLeast(share);
        pool.left = pool.left.minus(granted);
        pool.grace = council.pause(GRACE);
        plea.answer()
                .complete(terms.toBuilder()
                        .setSerial(++serial)
                        .setGranted(granted.toRoom())
                        .build());
    }

    private static boolean fits(Pool pool, Plea plea) {
        return Load.of(plea.allot().getNeed()).fitsIn(pool.left);
    }
}
