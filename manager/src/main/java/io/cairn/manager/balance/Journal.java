package io.cairn.manager.balance;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.BalanceStep;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The balancer's settings and its latest steps, in the manager's replicated store. */
final class Journal {
    private static final int KEPT_STEPS = 200;

    private static final Table<BalanceStep> STEPS =
            Table.uncached(220, Codec.of(BalanceStep::toByteArray, BalanceStep::parseFrom));

    /** One row, with what administrators have set. */
    private static final Table<BalanceSettings> SETTINGS =
            Table.uncached(221, Codec.of(BalanceSettings::toByteArray, BalanceSettings::parseFrom));

    private final Leadership leadership;
    private final NavigableMap<Long, BalanceStep> steps = new TreeMap<>();
    private BalanceSettings settings;

    Journal(Leadership leadership) {
        this.leadership = leadership;
        Transaction reader = leadership.begin();
        settings = Objects.requireNonNullElse(reader.get(SETTINGS, Key.EMPTY), Weights.DEFAULTS);
        reader.scan(STEPS, Key.EMPTY, null, KEPT_STEPS)
                .forEach(row -> steps.put(row.value().getNumber(), row.value()));
    }

    BalanceSettings settings() {
        return settings;
    }

    /** Oldest first. */
    Collection<BalanceStep> steps() {
        return steps.values();
    }

    void change(BalanceSettings changed) {
        settings = changed;
        write(transaction -> transaction.put(SETTINGS, Key.EMPTY, changed));
    }

    /** Gives the step as it is kept, with its number. */
    BalanceStep add(BalanceStep.Builder step) {
        long number = steps.isEmpty() ? 1 : steps.lastKey() + 1;
        BalanceStep added = step.setNumber(number).build();
        steps.put(number, added);
        write(transaction -> {
            transaction.put(STEPS, Key.of(number), added);
            if (steps.remove(number - KEPT_STEPS) != null) {
                transaction.delete(STEPS, Key.of(number - KEPT_STEPS));
            }
        });
        return added;
    }

    boolean has(BalanceStep step) {
        return steps.containsKey(step.getNumber());
    }

    void amend(BalanceStep step) {
        if (steps.replace(step.getNumber(), step) != null) {
            write(transaction -> transaction.put(STEPS, Key.of(step.getNumber()), step));
        }
    }

    private void write(Consumer<Transaction> writes) {
        Transaction transaction = leadership.begin();
        writes.accept(transaction);
        leadership.commit(transaction, _ -> {});
    }
}
