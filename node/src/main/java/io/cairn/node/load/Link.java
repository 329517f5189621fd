package io.cairn.node.load;

import java.util.ArrayList;
import java.util.List;

/** The counters of one network interface, at one moment. */
record Link(String name, long received, long sent) {
    private static final int SENT = 8;
    private static final long BYTES_PER_MEGABIT = 125_000;

    static List<Link> readAll(Kernel kernel) {
        List<Link> links = new ArrayList<>();
        for (String line : kernel.lines("/proc/net/dev")) {
            int colon = line.indexOf(':');
            List<String> counters = Kernel.words(line.substring(colon + 1));
            if (colon > 0 && counters.size() > SENT) {
                links.add(new Link(
                        line.substring(0, colon).strip(),
                        Kernel.number(counters.getFirst()),
                        Kernel.number(counters.get(SENT))));
            }
        }
        return links;
    }

    /** In the busier direction, since a link carries its speed both ways. */
    long bytesSince(List<Link> earlier) {
        return earlier.stream()
                .filter(old -> old.name.equals(name))
                .mapToLong(old -> Math.max(received - old.received, sent - old.sent))
                .reduce(0, Math::max);
    }

    /** Bytes a second, or 0 if it does not say. */
    long speed(Kernel kernel) {
        return Math.max(0, Kernel.numberIn(kernel.resolve("/sys/class/net/" + name + "/speed"))) * BYTES_PER_MEGABIT;
    }
}
