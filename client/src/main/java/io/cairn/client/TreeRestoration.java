package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RestoreEntries;
import io.cairn.protocol.wire.RestoreItem;
import io.cairn.protocol.wire.Restored;
import io.cairn.protocol.wire.TrashKey;
import io.cairn.protocol.wire.TrashedItem;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Chooses, from the items at and below a path, where a restore starts, and then works down from there. */
final class TreeRestoration {
    private static final int REQUESTS_AT_ONCE = 32;

    private final Cluster cluster;
    private final Action action;
    private final OptionalLong version;

    /** The directories that the items below the path were deleted from. */
    private final Set<Long> existing = new LinkedHashSet<>();

    private final Set<Long> deleted = new LinkedHashSet<>();
    private final Queue<RestoreEntries> waiting = new ArrayDeque<>();
    private @Nullable TrashedItem top;
    private @Nullable CairnPath movedTo;
    private long versions;
    private long restored;
    private long kept;

    TreeRestoration(Cluster cluster, Action action, OptionalLong version) {
        this.cluster = cluster;
        this.action = action;
        this.version = version;
    }

    boolean isEmpty() {
        return top == null && (version.isPresent() || (existing.isEmpty() && deleted.isEmpty()));
    }

    /** For an item that had the path, or one below it, before a directory was renamed. */
    void considerMoved(TrashedItem item) {
        consider(item);
        if (item.equals(top) || (top == null && movedTo == null)) {
            movedTo = CairnPath.ROOT.resolve(item.getPath());
        }
    }

    void consider(TrashedItem item) {
        TrashKey key = item.getKey();
        if (!item.getIsTop()) {
            (item.getDirectoryIsDeleted() ? deleted : existing).add(key.getDirectory());
            return;
        }
        versions++;
        if (version.isPresent()
                ? key.getVersion() == version.getAsLong()
                : top == null || BinRestoration.isLater(item, top)) {
            top = item;
        }
    }

    Trash.Restoration run() throws IOException {
        if (isEmpty()) {
            String what = version.isPresent() ? "no such version of it" : "nothing at this path";
            throw action.failed(
                    new CairnException(ErrorCode.ENOENT, "the trash has " + what + ". See 'cairn trash ls'."));
        }
        if (version.isEmpty()) {
            // A directory's own item may have expired, or be another user's, while its entries are still there.
            (top == null && existing.isEmpty() ? deleted : existing).forEach(this::enqueue);
            restoreWaiting();
        }
        if (top != null) {
            RestoreItem.Builder item = RestoreItem.newBuilder().setKey(top.getKey());
            note(action.await(cluster.metadata()
                            .change(
                                    Births.shardOf(top.getKey().getVersion()),
                                    MetadataRequest.newBuilder()
                                            .setRestoreItem(item)
                                            .setDecideHere(true)))
                    .getRestored());
            restoreWaiting();
        }
        if (restored == 0) {
            throw action.failed(new CairnException(
                    ErrorCode.EEXIST,
                    "what had this path has been replaced, or you may not write there. Restoring never overwrites."));
        }
        return new Trash.Restoration(restored, kept, Math.max(0, versions - 1), Optional.ofNullable(movedTo));
    }

    private void restoreWaiting() throws IOException {
        BinRestoration bins = new BinRestoration(List.copyOf(action.await(cluster.shardIds())), this::send);
        while (!waiting.isEmpty()) {
            Map<RestoreEntries, CompletableFuture<Restored>> sent = new LinkedHashMap<>();
            while (!waiting.isEmpty() && sent.size() < REQUESTS_AT_ONCE) {
                sent.computeIfAbsent(waiting.remove(), bins::restoreSome);
            }
            for (Map.Entry<RestoreEntries, CompletableFuture<Restored>> request : sent.entrySet()) {
                Restored outcome = note(action.await(request.getValue()));
                if (!outcome.getNext().isEmpty()) {
                    waiting.add(request.getKey().toBuilder()
                            .setAfter(outcome.getNext())
                            .build());
                }
            }
        }
    }

    private CompletableFuture<Restored> send(int shard, RestoreEntries.Builder entries) {
        return cluster.metadata()
                .change(
                        shard,
                        MetadataRequest.newBuilder().setRestoreEntries(entries).setDecideHere(true))
                .thenApply(MetadataReply::getRestored);
    }

    private Restored note(Restored outcome) {
        restored += outcome.getRestored();
        kept += outcome.getKept();
        outcome.getDirectoriesList().forEach(this::enqueue);
        return outcome;
    }

    private void enqueue(long directory) {
        waiting.add(RestoreEntries.newBuilder().setDirectory(directory).build());
    }
}
