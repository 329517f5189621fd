package io.cairn.metadata.space;

import io.cairn.consensus.Reader;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** All that one leader remembers about totals and quotas. */
public final class Space {
    private static final int MAX_KNOWN_RULES = 1 << 16;

    private final Debts debts = new Debts();
    private final Backlog backlog = new Backlog(debts);
    private final Allowances allowances = new Allowances();
    private final Promises promises;

    /** By directory, so that a change costs no walk to the root. */
    private final Map<Long, Rules> knownRules = new HashMap<>();

    public Space(LongSupplier nanoClock) {
        promises = new Promises(nanoClock);
    }

    public void load(Reader reader) {
        backlog.load(reader);
    }

    /** Called each second. */
    public void tick() {
        backlog.tick();
        promises.expire();
    }

    public Backlog backlog() {
        return backlog;
    }

    public Debts debts() {
        return debts;
    }

    public Allowances allowances() {
        return allowances;
    }

    public Promises promises() {
        return promises;
    }

    Rules rulesOf(Reader reader, long directory) {
        if (knownRules.size() == MAX_KNOWN_RULES) {
            knownRules.clear();
        }
        return knownRules.computeIfAbsent(directory, _ -> Rules.of(reader, directory));
    }

    public void forgetRules() {
        knownRules.clear();
    }
}
