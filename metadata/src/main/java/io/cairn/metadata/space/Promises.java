package io.cairn.metadata.space;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.LongSupplier;

/**
 * The room under quotas that writers were given and have not committed yet. A new leader knows of none, and learns of
 * each as its writer asks for more.
 */
public final class Promises {
    private static final long LIFETIME = Duration.ofMinutes(1).toNanos();
    private static final int MAX_PROMISES = 1 << 16;

    /** A session, and the file that it writes. */
    public record Writer(long session, long file) {}

    private record Promise(List<Long> quotas, long bytes, long madeAt) {}

    private final LongSupplier nanoClock;

    /** Oldest first. */
    private final SequencedMap<Writer, Promise> promises = new LinkedHashMap<>();

    private final Map<Long, Long> bytesByQuota = new HashMap<>();

    Promises(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    public void end(Writer writer) {
        Promise promise = promises.remove(writer);
        if (promise != null) {
            count(promise, -1);
        }
    }

    public void endAllOf(long session) {
        promises.keySet().stream()
                .filter(writer -> writer.session() == session)
                .toList()
                .forEach(this::end);
    }

    void make(Writer writer, List<Long> quotas, long bytes) {
        end(writer);
        if (promises.size() == MAX_PROMISES) {
            end(promises.firstEntry().getKey());
        }
        Promise promise = new Promise(quotas, bytes, nanoClock.getAsLong());
        promises.put(writer, promise);
        count(promise, 1);
    }

    public long toAll(long quota) {
        return bytesByQuota.getOrDefault(quota, 0L);
    }

    long to(Writer writer, long quota) {
        Promise own = promises.get(writer);
        return own != null && own.quotas().contains(quota) ? own.bytes() : 0;
    }

    long toOthers(Writer writer, long quota) {
        return toAll(quota) - to(writer, quota);
    }

    void expire() {
        long now = nanoClock.getAsLong();
        while (!promises.isEmpty() && now - promises.firstEntry().getValue().madeAt() > LIFETIME) {
            end(promises.firstEntry().getKey());
        }
    }

    private void count(Promise promise, int sign) {
        for (long quota : promise.quotas()) {
            bytesByQuota.merge(quota, sign * promise.bytes(), Long::sum);
            bytesByQuota.remove(quota, 0L);
        }
    }
}
