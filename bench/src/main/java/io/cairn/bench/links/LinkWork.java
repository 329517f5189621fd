package io.cairn.bench.links;

import io.cairn.protocol.Defaults;
import java.util.Locale;

/** The three workloads of the Google File System paper's figure 3. */
enum LinkWork {
    WRITE("Write separate files"),
    READ("Read"),
    APPEND("Append to one file");

    final String title;

    LinkWork(String title) {
        this.title = title;
    }

    String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** In MB/s, with no allowance for the packets' headers. */
    double limit(int clients, int nodes) {
        double links = switch (this) {
            case WRITE -> Math.min(clients, (double) nodes / Defaults.REPLICAS);
            case READ -> Math.min(clients, nodes);
            case APPEND -> 1;
        };
        return links * ShapedNetwork.MEGABITS / Byte.SIZE;
    }
}
