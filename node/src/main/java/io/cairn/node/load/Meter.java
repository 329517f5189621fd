package io.cairn.node.load;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeUsage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's use of CPU, network and disk space, over the last second or so. It belongs to one thread. */
public final class Meter {
    private static final Duration WINDOW = Duration.ofSeconds(1);
    private static final String LOOPBACK = "lo";

    private record Reading(long at, long ownNanos, Processors processors, List<Link> links) {}

    private final Kernel kernel;
    private final Predicate<String> isOwnLink;
    private final LongSupplier clock;
    private final LongSupplier ownNanos;
    private final NodeUsage.Builder usage = NodeUsage.newBuilder();
    private @Nullable Reading last;

    Meter(Kernel kernel, Predicate<String> isOwnLink, LongSupplier clock, LongSupplier ownNanos) {
        this.kernel = kernel;
        this.isOwnLink = isOwnLink;
        this.clock = clock;
        this.ownNanos = ownNanos;
    }

    /** For this process. Loopback has no speed to run out of, and costs only CPU. */
    public static Meter of(Node self) {
        Set<String> links = Stream.of(self.getHost(), self.getReplicationHost())
                .flatMap(host -> linkWith(host).stream())
                .collect(toSet());
        return new Meter(
                new Kernel(Path.of("/")),
                name -> !name.equals(LOOPBACK) && (links.isEmpty() || links.contains(name)),
                System::nanoTime,
                () -> ProcessHandle.current()
                        .info()
                        .totalCpuDuration()
                        .orElse(Duration.ZERO)
                        .toNanos());
    }

    /** It has no cores until a window has passed. The share of the network is left to whoever knows the settings. */
    public NodeUsage read(List<DiskReport> disks) {
        long now = clock.getAsLong();
        Reading earlier = last;
        if (earlier == null || now - earlier.at() >= WINDOW.toNanos()) {
            Reading reading = new Reading(now, ownNanos.getAsLong(), Processors.read(kernel), Link.readAll(kernel));
            last = reading;
            if (earlier != null) {
                compare(earlier, reading);
            }
        }
        double capacity =
                disks.stream().mapToDouble(DiskReport::getCapacityBytes).sum();
        double free = disks.stream().mapToDouble(DiskReport::getFreeBytes).sum();
        return usage.setDisk(capacity == 0 ? 0 : Math.clamp(1 - free / capacity, 0, 1))
                .build();
    }

    private void compare(Reading earlier, Reading later) {
        long nanos = later.at() - earlier.at();
        double ownCores = (double) (later.ownNanos() - earlier.ownNanos()) / (double) nanos;
        usage.clear()
                .setCpu(later.processors().useSince(earlier.processors(), nanos, ownCores))
                .setCores(later.processors().cores())
                .setOwnCores(ownCores)
                .setProcessors(kernel.identify(later.processors().pool()));
        later.links().stream()
                .filter(link -> isOwnLink.test(link.name()))
                .max(comparingLong(link -> link.bytesSince(earlier.links())))
                .ifPresent(link -> usage.setTraffic(
                                Math.round(1e9 * (double) link.bytesSince(earlier.links()) / (double) nanos))
                        .setLinkSpeed(link.speed(kernel))
                        .setLink(kernel.identify(Kernel.inodeOf(kernel.resolve("/proc/self/ns/net")) + link.name())));
    }

    /** Empty for an address that is translated on its way here. */
    private static Optional<String> linkWith(String host) {
        try {
            if (host.isEmpty()) {
                return Optional.empty();
            }
            InetAddress address = InetAddress.getByName(host);
            return address.isLoopbackAddress()
                    ? Optional.of(LOOPBACK)
                    : Optional.ofNullable(NetworkInterface.getByInetAddress(address))
                            .map(NetworkInterface::getName);
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}
