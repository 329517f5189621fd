package io.cairn.protocol.watch;

import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.TraceStep;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongPredicate;

/** A unit's latest steps, in arrays, so that adding one allocates nothing and leaves the collector nothing to copy. */
final class StepRing {
    private static final int NUMBERS = 6;
    private static final int TEXTS = 2;

    private final int capacity;
    private long[] numbers = {};
    private String[] texts = {};
    private long added;
    private long taken;

    /** {@code capacity} is a power of two. The arrays are made at the first step, since many units stay idle. */
    StepRing(int capacity) {
        this.capacity = capacity;
    }

    void add(Span span, long nanos, ErrorCode refusal) {
        int slot = claimSlot();
        int at = slot * NUMBERS;
        numbers[at] = span.id;
        numbers[at + 1] = span.startedAt;
        numbers[at + 2] = nanos;
        numbers[at + 3] = span.subject;
        numbers[at + 4] = span.index;
        numbers[at + 5] = (long) span.bytes << Integer.SIZE | refusal.getNumber() << Short.SIZE | span.role.getNumber();
        texts[slot * TEXTS] = span.operation;
        texts[slot * TEXTS + 1] = span.user;
    }

    /** Copies the newest of the steps that were added since the last call. */
    StepRing takeNew(int limit) {
        long from = Math.max(taken, added - Math.min(limit, capacity));
        taken = added;
        return copy(from, id -> true, (int) (added - from));
    }

    /** Copies the oldest of the steps with such an id. */
    StepRing find(LongPredicate wanted, int limit) {
        return copy(Math.max(0, added - capacity), wanted, limit);
    }

    int size() {
        return (int) Math.min(added, capacity);
    }

    /** Decodes a copy. That takes far longer than making one, so it is left to another thread. */
    List<TraceStep> steps(String unit) {
        long nowMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        long now = System.nanoTime();
        List<TraceStep> steps = new ArrayList<>();
        for (int slot = 0; slot < size(); slot++) {
            int at = slot * NUMBERS;
            steps.add(TraceStep.newBuilder()
                    .setUnit(unit)
                    .setId(numbers[at])
                    .setStartMicros(nowMicros - (now - numbers[at + 1]) / 1000)
                    .setNanos(numbers[at + 2])
                    .setSubject(numbers[at + 3])
                    .setIndex(numbers[at + 4])
                    .setBytes((int) (numbers[at + 5] >>> Integer.SIZE))
                    .setRefusalValue((int) numbers[at + 5] >>> Short.SIZE)
                    .setRoleValue((short) numbers[at + 5])
                    .setOperation(texts[slot * TEXTS].toLowerCase(Locale.ROOT))
                    .setUser(texts[slot * TEXTS + 1])
                    .build());
        }
        return steps;
    }

    private StepRing copy(long from, LongPredicate wanted, int limit) {
        StepRing copy = new StepRing(2 * Integer.highestOneBit(Math.max(1, limit)));
        for (long position = from; position < added && copy.added < limit; position++) {
            int slot = (int) position & (capacity - 1);
            if (wanted.test(numbers[slot * NUMBERS])) {
                int target = copy.claimSlot();
                System.arraycopy(numbers, slot * NUMBERS, copy.numbers, target * NUMBERS, NUMBERS);
                System.arraycopy(texts, slot * TEXTS, copy.texts, target * TEXTS, TEXTS);
            }
        }
        return copy;
    }

    private int claimSlot() {
        if (added == 0) {
            numbers = new long[capacity * NUMBERS];
            texts = new String[capacity * TEXTS];
        }
        return (int) added++ & (capacity - 1);
    }
}
