package io.cairn.node.load;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The counters of the processors that this process may run on, at one moment.
 *
 * @param allowed their list, as the kernel writes it
 * @param runnable the threads of the whole machine that want a processor
 */
record Processors(String allowed, int count, long ticks, long idleTicks, long runnable, Optional<Quota> quota) {
    private static final int IDLE = 4;
    private static final int WAITING_FOR_DISK = 5;

    /** Guests' times, which follow, are counted in the first two already. */
    private static final int STOLEN = 8;

    static Processors read(Kernel kernel) {
        String allowed = Kernel.valueOf("Cpus_allowed_list:", kernel.lines("/proc/self/status"));
        List<String> stat = kernel.lines("/proc/stat");
        int count = 0;
        long ticks = 0;
        long idle = 0;
        for (String line : stat) {
            List<String> fields = line.startsWith("cpu") ? Kernel.words(line) : List.of();
            if (fields.size() > STOLEN
                    && includes(allowed, Kernel.number(fields.getFirst().substring("cpu".length())))) {
                count++;
                ticks += fields.subList(1, STOLEN + 1).stream()
                        .mapToLong(Kernel::number)
                        .sum();
                idle += Kernel.number(fields.get(IDLE)) + Kernel.number(fields.get(WAITING_FOR_DISK));
            }
        }
        int cores = count > 0 ? count : Runtime.getRuntime().availableProcessors();
        return new Processors(
                allowed,
                cores,
                ticks,
                idle,
                Kernel.number(Kernel.valueOf("procs_running ", stat)),
                Quota.ofThisProcess(kernel).filter(quota -> quota.cores() < cores));
    }

    double cores() {
        return quota.map(Quota::cores).orElse((double) count);
    }

    /** What other nodes have too if they draw on the same CPU time. */
    String pool() {
        return allowed + " " + quota.map(Quota::group).orElse("");
    }

    /** The share of its cores that a process has used since an earlier reading, or could not have got. */
    double useSince(Processors earlier, long nanos, double ownCores) {
        double idle = ticks > earlier.ticks && count == earlier.count
                ? (double) count * (double) (idleTicks - earlier.idleTicks) / (double) (ticks - earlier.ticks)
                : count - ownCores;
        double spare = idle;
        if (quota.isPresent()) {
            Quota limit = quota.get();
            double used = Math.max(
                    ownCores,
                    earlier.quota.map(old -> limit.usedSince(old, nanos)).orElse(0.0));
            // On a busy machine, a small quota is still there for the asking: the scheduler gives everybody a turn.
            double turn = (double) count / (double) Math.max(1, runnable);
            spare = Math.min(limit.cores() - used, Math.max(idle, turn - used));
        }
        return Math.clamp(1 - spare / cores(), 0, 1);
    }

    /** The list is like {@code 0-3,8}. */
    private static boolean includes(String list, long processor) {
        return processor >= 0
                && Stream.of(list.split(",", -1))
                        .map(range -> List.of(range.split("-", -1)))
                        .anyMatch(ends -> Kernel.number(ends.getFirst()) <= processor
                                && processor <= Kernel.number(ends.getLast()));
    }
}
