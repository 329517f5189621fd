package io.cairn.system.fault.history;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What all clients asked and were told, and how long they waited. Any thread may add to it. */
public final class History {
    /** A call that changes something. */
    public interface Change {
        void make() throws IOException;
    }

    /** A call that finds something out. */
    public interface Query<T> {
        T ask() throws IOException;
    }

    private final Map<String, Queue<Call>> registers = new ConcurrentHashMap<>();
    private final AtomicLong lastValue = new AtomicLong();
    private final AtomicLong longestCall = new AtomicLong();
    private final AtomicLong calls = new AtomicLong();
    private final AtomicInteger changesInFlight = new AtomicInteger();
    private final Instant began = Instant.now();
    private final long origin = System.nanoTime();

    public long newValue() {
        return lastValue.incrementAndGet();
    }

    /** Makes and records a write of a value that the register has never had. */
    public void write(String register, long value, Change change) throws IOException {
        writeUnless(null, register, value, change);
    }

    /** As {@link #write}, for a change that several clients race to make. The losers get the given refusal. */
    public void writeUnless(ErrorCode refusal, String register, long value, Change change) throws IOException {
        long start = now();
        try {
            change(change);
            add(register, Call.write(value, start, now()));
        } catch (IOException e) {
            if (CairnException.from(e).code() != refusal) {
                add(register, Call.write(value, start, Call.OPEN));
                throw e;
            }
        }
    }

    /** Makes and records a read. */
    public long read(String register, Query<Long> query) throws IOException {
        long start = now();
        long value = ask(query);
        add(register, Call.read(value, start, now()));
        return value;
    }

    /** Times a change whose effect the caller checks itself. */
    public void change(Change change) throws IOException {
        changesInFlight.incrementAndGet();
        try {
            ask(() -> {
                change.make();
                return change;
            });
        } finally {
            changesInFlight.decrementAndGet();
        }
    }

    /** Times a query whose answer the caller checks itself. */
    public <T> T ask(Query<T> query) throws IOException {
        long start = now();
        try {
            return query.ask();
        } finally {
            longestCall.accumulateAndGet(now() - start, Math::max);
            calls.incrementAndGet();
        }
    }

    public long calls() {
        return calls.get();
    }

    public boolean hasChangesInFlight() {
        return changesInFlight.get() > 0;
    }

    /** The longest call that has ended since this was last asked. */
    public Duration takeLongestPause() {
        return Duration.ofNanos(longestCall.getAndSet(0));
    }

    /**
     * While no call is in flight, gives the violations, and saves the calls on each register that has one. Of the other
     * registers it keeps only what later checks need.
     */
    public List<String> check(Path folder) throws IOException {
        List<String> violations = new ArrayList<>();
        for (Map.Entry<String, Queue<Call>> register : registers.entrySet()) {
            List<Call> all = List.copyOf(register.getValue());
            Optional<String> violation = Linearizability.check(all);
            if (violation.isPresent()) {
                Path file = folder.resolve("history-" + violations.size() + ".log");
                save(all, file);
                violations.add("%s: %s (see %s)".formatted(register.getKey(), violation.get(), file.getFileName()));
            } else {
                register.setValue(new ConcurrentLinkedQueue<>(Linearizability.stillRelevant(all)));
            }
        }
        return violations;
    }

    private void save(List<Call> all, Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            for (Call call : all) {
                out.write("%s %s %s %d%n"
                        .formatted(
                                began.plusNanos(call.start()),
                                call.end() == Call.OPEN ? "failed" : began.plusNanos(call.end()),
                                call.isWrite() ? "write" : "read",
                                call.value()));
            }
        }
    }

    private void add(String register, Call call) {
        registers.computeIfAbsent(register, _ -> new ConcurrentLinkedQueue<>()).add(call);
    }

    private long now() {
        return System.nanoTime() - origin;
    }
}
