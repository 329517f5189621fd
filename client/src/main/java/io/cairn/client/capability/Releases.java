package io.cairn.client.capability;

import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Release;
import java.util.ArrayList;
import java.util.List;

/** The interests that are to go back to one shard, and which of its lease's grants they make void. */
final class Releases {
    private List<Release> unsent = new ArrayList<>();
    private long lease;
    /** The newest grant or recall that has arrived. */
    private long seen;
    /** A release covers the grants up to here, so one of them that arrives late is void. */
    private long released;

    void restart(long newLease) {
        lease = newLease;
        seen = 0;
        released = 0;
        unsent.clear();
    }

    long lease() {
        return lease;
    }

    boolean covers(long serial) {
        return serial <= released;
    }

    void saw(long serial) {
        seen = Math.max(seen, serial);
    }

    void add(long inode, Interest keep) {
        released = seen;
        unsent.add(Release.newBuilder()
                .setLease(lease)
                .setInode(inode)
                .setSerial(seen)
                .setKeep(keep)
                .build());
    }

    boolean isEmpty() {
        return unsent.isEmpty();
    }

    List<Release> take() {
        if (unsent.isEmpty()) {
            return List.of();
        }
        List<Release> taken = unsent;
        unsent = new ArrayList<>();
        return taken;
    }
}
