package io.cairn.metadata.space;

import static io.cairn.protocol.wire.ErrorCode.EDQUOT;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.Policy;
import io.cairn.protocol.wire.Totals;

/**
 * Holds what one transaction adds against the quotas above it. Far from a limit, totals that lag are good enough. Near
 * it, the try ends with {@link Unsettled} unless they are exact.
 */
public final class Quotas {
    private static final long MOST_AHEAD = 16 << 20;
    private static final long LEAST_AHEAD = 1 << 20;

    /** What is given ahead is closed to other writers, so it is at most this fraction of what is left. */
    private static final int SHARES = 64;

    private final Ledger ledger;
    private final Promises promises;
    private final Demands demands;

    public Quotas(Ledger ledger, Promises promises, Demands demands) {
        this.ledger = ledger;
        this.promises = promises;
        this.demands = demands;
    }

    /** Refuses a transaction that takes a tree past a limit. The writer may use what it was promised. */
    public void enforce(Promises.Writer writer) throws Refusal {
        for (Demands.Demand demand : demands.byQuota.values()) {
            check(demand, writer);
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
        promises.make(writer, rules.quotas(), size + ahead - committed);
        return size + ahead;
    }

    /** Gives the bytes that are surely left after the demand. */
    private long check(Demands.Demand demand, Promises.Writer writer) throws Refusal {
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
        String name = Refusal.quote(directory.place().name());
        throw tooLarge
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
