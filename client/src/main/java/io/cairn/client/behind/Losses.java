package io.cairn.client.behind;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a loss until it has been reported: to the next sync of anything, to the next of each directory that lost a
 * change, and to the next sync of everything, which is what an unmount does.
 */
final class Losses {
    private static final int MAX_DIRECTORIES = 8192;

    private final Map<Long, CairnException> byDirectory = new LinkedHashMap<>();
    private @Nullable CairnException forAnySync;
    private @Nullable CairnException forSyncOfAll;

    /** Of the causes, only a lack of space means something to a program that asked for something else. */
    static CairnException failureFor(CairnException cause) {
        return new CairnException(
                cause.code() == ErrorCode.ENOSPC ? ErrorCode.ENOSPC : ErrorCode.EIO,
                "changes that were written behind are lost, and the mount's log lists them: " + cause.getMessage());
    }

    void add(Loss loss) {
        CairnException failure = failureFor(loss.cause());
        forAnySync = failure;
        forSyncOfAll = failure;
        loss.changes().forEach(change -> byDirectory.put(change.directory(), failure));
        while (byDirectory.size() > MAX_DIRECTORIES) {
            byDirectory.remove(byDirectory.keySet().iterator().next());
        }
    }

    CompletableFuture<Void> reportTo(long synced) {
        CairnException own = byDirectory.remove(synced);
        CairnException any = forAnySync;
        forAnySync = null;
        return outcome(own == null ? any : own);
    }

    CompletableFuture<Void> reportAll() {
        CairnException all = forSyncOfAll;
        forSyncOfAll = null;
        return outcome(all);
    }

    private static CompletableFuture<Void> outcome(@Nullable CairnException failure) {
        return failure == null ? Futures.done() : CompletableFuture.failedFuture(failure);
    }
}
