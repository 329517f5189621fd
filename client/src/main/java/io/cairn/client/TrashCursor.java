package io.cairn.client;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.ShardClient;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.ScanTrash;
import io.cairn.protocol.wire.TrashPage;
import io.cairn.protocol.wire.TrashedItem;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/** A place in one shard's trash. An item stays in the shard that deleted it, so a directory's may lie in several. */
final class TrashCursor {
    private static final Comparator<TrashedItem> ORDER = Comparator.comparingLong(
                    (TrashedItem item) -> item.getKey().getDirectory())
            .thenComparing(item -> item.getKey().getName(), ByteString.unsignedLexicographicalComparator())
            .thenComparing(TrashedItem::getDeletedAt, Comparator.reverseOrder());

    private final ShardClient shard;
    private final Action action;
    private final ScanTrash.Builder scan;
    private final Queue<TrashedItem> items = new ArrayDeque<>();
    private boolean more = true;

    private TrashCursor(ShardClient shard, Action action, ScanTrash.Builder scan) {
        this.shard = shard;
        this.action = action;
        this.scan = scan;
    }

    /** Shows the items of all shards in one order, and says how many there were. */
    static long merge(Cluster cluster, Action action, ScanTrash.Builder scan, Consumer<TrashedItem> visitor)
            throws IOException {
        Queue<TrashCursor> cursors = new PriorityQueue<>(Comparator.comparing(cursor -> cursor.items.element(), ORDER));
        for (int shard : action.await(cluster.shardIds())) {
            new TrashCursor(cluster.shard(shard), action, scan.clone()).joinUnlessEnded(cursors);
        }
        long count = 0;
        for (; !cursors.isEmpty(); count++) {
            TrashCursor first = cursors.remove();
            visitor.accept(first.items.remove());
            first.joinUnlessEnded(cursors);
        }
        return count;
    }

    private void joinUnlessEnded(Queue<TrashCursor> cursors) throws IOException {
        while (items.isEmpty() && more) {
            TrashPage page = action.await(
                            shard.decide(MetadataRequest.newBuilder().setScanTrash(scan)))
                    .getTrash();
            items.addAll(page.getItemsList());
            scan.setAfter(page.getNext());
            more = !page.getNext().isEmpty();
        }
        if (!items.isEmpty()) {
            cursors.add(this);
        }
    }
}
