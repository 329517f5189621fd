package io.cairn.hadoop;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.protocol.Defaults;
import java.io.IOException;

/**
 * The replica count at a path. It takes a request of its own and few callers want it, so a status asks only when it is
 * first needed. The statuses of one listing share their directory's.
 */
final class Replication {
    private final Cairn cairn;
    private final CairnPath path;
    private volatile int count;

    Replication(Cairn cairn, CairnPath path) {
        this.cairn = cairn;
        this.path = path;
    }

    /** Cairn keeps the count by directory, so for a file this only says whether it is so already. */
    static boolean set(Cairn cairn, CairnPath path, int count) throws IOException {
        DirectoryPolicy wanted = DirectoryPolicy.NONE.withReplicas(count);
        if (!cairn.stat(path).isDirectory()) {
            return new Replication(cairn, path).get() == count;
        }
        cairn.setPolicy(path, wanted);
        return true;
    }

    int get() throws IOException {
        if (count == 0) {
            count = cairn.policy(path).replicas().orElse(Defaults.REPLICAS);
        }
        return count;
    }

    /** A status outlives its file and its file system, and its getters cannot fail. */
    short getOrDefault() {
        try {
            return (short) get();
        } catch (IOException gone) {
            return Defaults.REPLICAS;
        }
    }
}
