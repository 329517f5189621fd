package io.cairn.metadata.space;

import static io.cairn.protocol.wire.ErrorCode.EDQUOT;

import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.Allot;
import io.cairn.metadata.stored.Allowance;
import io.cairn.metadata.stored.Question;
import io.cairn.metadata.stored.Room;
import io.cairn.protocol.Limits;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Policy;
import io.cairn.protocol.wire.Totals;

/**
 * Holds what one transaction adds against the quotas above it. Far from a limit, totals that lag are good enough. Near
 * it, the try ends with {@link Unsettled} unless they are exact. Where there are several shards, each keeps
 * within an allowance from the {@link Treasury} instead.
 */
public final class Quotas {
    private static final long MOST_AHEAD = 16 << 20;
    private static final long LEAST_AHEAD = 1 << 20;

    /** What is given ahead is closed to other writers, so it is at most this fraction of what is left. */
    private static final int SHARES = 64;

    private final Ledger ledger;
    private final SpanningTransaction span;
    private final Allowances allowances;
    private final Promises promises;
    private final Demands demands;

    public Quotas(Ledger ledger, SpanningTransaction span, Space space, Demands demands) {
        this.ledger = ledger;
        this.span = span;
        this.allowances = space.allowances();
        this.promises = space.promises();
        this.demands = demands;
    }

    /** Refuses a transaction that takes a tree past a limit. The writer may use what it was promised. */
    public void enforce(Promises.Writer writer) throws Refusal {
        for (Demands.Demand demand : demands.byQuota.values()) {
            check(demand, writer);
        }
    }

    /** Takes what the transaction adds out of the allowances, once it commits. Call it before the writer's promise ends. */
    public void spend(Promises.Writer writer) {
        if (!span.isAlone()) {
            demands.byQuota.forEach((quota, demand) -> spend(quota, unpromised(demand.load(), writer, quota)));
        }
    }

    /** Sets room aside for a file to grow from its committed size, and gives the size that it may reach. */
    public long promise(Promises.Writer writer, long directory, long committed, long size) throws Refusal {
        Rules rules = ledger.rulesOf(directory);
        if (!rules.hasQuota()) {
            return size + Limits.UNASKED_GROWTH;
        }
        if (size <= committed) {
            return committed;
        }
        ledger.demand(directory, new Load(size - committed, 0));
        long ahead = Math.clamp(size - committed, LEAST_AHEAD, MOST_AHEAD);
        for (Demands.Demand demand : demands.byQuota.values()) {
            ahead = Math.min(ahead, check(demand, writer) / SHARES);
        }
        long bytes = size + ahead - committed;
        rules.quotas().forEach(quota -> spend(quota, unpromised(new Load(bytes, 0), writer, quota)));
        span.onSealed(() -> promises.make(writer, rules.quotas(), bytes));
        return size + ahead;
    }

    /** Gives the bytes that are surely left after the demand. */
    private long check(Demands.Demand demand, Promises.Writer writer) throws Refusal {
        if (!span.isAlone()) {
            return checkAllowance(demand, writer);
        }
        Inode directory = demand.directory();
        Policy policy = directory.stored().getPolicy();
        Totals totals = directory.stored().getTotals();
        Load doubt = demands.doubt;
        Load most = Load.of(totals)
                .plus(demand.load())
                .plus(new Load(promises.toOthers(writer, directory.number()), 0))
                .plus(doubt == null ? Load.NONE : doubt);
        boolean tooLarge = policy.hasQuotaBytes() && demand.load().bytes() > 0 && most.bytes() > policy.getQuotaBytes();
        boolean tooMany = policy.hasMaxFiles() && demand.load().files() > 0 && most.files() > policy.getMaxFiles();
        if (!tooLarge && !tooMany) {
            return policy.hasQuotaBytes() ? policy.getQuotaBytes() - most.bytes() : Long.MAX_VALUE;
        }
        if (doubt != null) {
            throw new Unsettled();
        }
        throw exceeded(directory, tooLarge, totals);
    }

    private long checkAllowance(Demands.Demand demand, Promises.Writer writer) throws Refusal {
        long quota = demand.directory().number();
        Room limits = Treasury.limitsOf(demand.directory().stored().getPolicy());
        Load need = unpromised(demand.load(), writer, quota);
        Allot.Builder allot =
                Allot.newBuilder().setQuota(quota).setLimits(limits).setNeed(need.toRoom());
        // Another request may have used what this one was given, or another shard have had it taken back.
        for (int round = 0; !need.fitsIn(allowances.free(quota, limits)); round++) {
            Allowance allowance = Questions.ask(
                            span,
                            Births.shardOf(quota),
                            Question.newBuilder().setRound(round).setAllot(allot))
                    .getAllowance();
            if (allowance.hasGranted()) {
                allowances.accept(quota, allowance);
            } else if (allowance.getLimits().equals(limits)) {
                boolean tooLarge =
                        need.bytes() > Math.max(0, allowance.getLeft().getBytes());
                throw exceeded(demand.directory(), tooLarge, allowance.getTotals());
            }
        }
        return limits.getBytes() == Long.MAX_VALUE
                ? Long.MAX_VALUE
                : allowances.free(quota, limits).bytes() - need.bytes();
    }

    private Load unpromised(Load load, Promises.Writer writer, long quota) {
        return load.growth().minus(new Load(promises.to(writer, quota), 0)).growth();
    }

    private void spend(long quota, Load load) {
        span.onSealed(() -> allowances.spend(quota, load));
    }

    private static Refusal exceeded(Inode directory, boolean tooLarge, Totals totals) {
        Policy policy = directory.stored().getPolicy();
        String name = Refusal.quote(directory.place().name());
        return tooLarge
                ? exceeded(name, policy.getQuotaBytes() + " bytes", totals.getTrashBytes())
                : exceeded(name, policy.getMaxFiles() + " files and directories", totals.getTrashFiles());
    }

    private static Refusal exceeded(String name, String limit, long inTrash) {
        String advice = inTrash > 0
                ? ", and its trash takes " + inTrash + " of those. Free them with 'cairn trash empty'"
                : ". Delete files and empty the trash, or ask an administrator for more";
        return Refusal.of(EDQUOT, name + " may hold " + limit + advice);
    }
}
