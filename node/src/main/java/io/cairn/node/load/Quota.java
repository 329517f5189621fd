package io.cairn.node.load;

import static java.util.Comparator.comparingDouble;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A cgroup's limit on CPU time, and what all its processes have used.
 *
 * @param group tells it from the machine's other cgroups
 * @param usedNanos negative if unknown: version 1 may keep its accounts in another hierarchy
 * @param throttledNanos the length of all the periods in which the quota ran out
 */
record Quota(String group, double cores, long usedNanos, long throttledNanos) {
    /** The tightest of those that apply to this process. It is looked up anew each time, as processes can be moved. */
    static Optional<Quota> ofThisProcess(Kernel kernel) {
        return directories(kernel).stream()
                .flatMap(directory -> in(directory).stream())
                .min(comparingDouble(Quota::cores));
    }

    /** The cores that the group has used since an earlier reading, at the least. */
    double usedSince(Quota earlier, long nanos) {
        if (!earlier.group.equals(group)) {
            return 0;
        }
        double used = usedNanos >= 0 ? (double) (usedNanos - earlier.usedNanos) : 0;
        return Math.max(used, cores * (double) (throttledNanos - earlier.throttledNanos)) / (double) nanos;
    }

    private static Optional<Quota> in(Path directory) {
        List<String> max = Kernel.words(String.join(" ", Kernel.linesOf(directory.resolve("cpu.max"))));
        boolean unified = max.size() == 2;
        long quota = unified ? Kernel.number(max.getFirst()) : Kernel.numberIn(directory.resolve("cpu.cfs_quota_us"));
        if (quota <= 0) {
            return Optional.empty();
        }
        long period = unified ? Kernel.number(max.getLast()) : Kernel.numberIn(directory.resolve("cpu.cfs_period_us"));
        List<String> stat = Kernel.linesOf(directory.resolve("cpu.stat"));
        long used = unified
                ? 1000 * Kernel.number(Kernel.valueOf("usage_usec ", stat))
                : Kernel.numberIn(directory.resolve("cpuacct.usage"));
        long throttled = 1000 * period * Kernel.number(Kernel.valueOf("nr_throttled ", stat));
        return period <= 0
                ? Optional.empty()
                : Optional.of(new Quota(Kernel.inodeOf(directory), (double) quota / (double) period, used, throttled));
    }

    /** The process's cgroup and those above it, as far as they are mounted. */
    private static List<Path> directories(Kernel kernel) {
        List<String[]> memberships = kernel.lines("/proc/self/cgroup").stream()
                .map(line -> line.split(":", 3))
                .filter(fields -> fields.length == 3)
                .toList();
        Optional<String[]> legacy =
                memberships.stream().filter(fields -> hasCpu(fields[1])).findAny();
        String path = legacy.or(() -> memberships.stream()
                        .filter(fields -> fields[1].isEmpty())
                        .findAny())
                .map(fields -> fields[2])
                .orElse("");
        for (String line : kernel.lines("/proc/self/mountinfo")) {
            List<String> fields = line.contains(" - cgroup") ? Kernel.words(line) : List.of();
            boolean matches = legacy.isPresent()
                    ? line.contains(" - cgroup ") && hasCpu(fields.getLast())
                    : line.contains(" - cgroup2 ");
            if (matches && path.startsWith(fields.get(3))) {
                Path top = kernel.resolve(fields.get(4));
                Path own = Path.of(top + "/" + path.substring(fields.get(3).length()))
                        .normalize();
                return Stream.iterate(own, each -> each != null && each.startsWith(top), Path::getParent)
                        .toList();
            }
        }
        return List.of();
    }

    private static boolean hasCpu(String controllers) {
        return List.of(controllers.split(",", -1)).contains("cpu");
    }
}
