package io.cairn.metadata.span;

import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Forget;
import io.cairn.metadata.stored.PeerRequest;
import io.cairn.protocol.map.Births;
import java.util.List;

/** Tells birth shards which of their inodes have been destroyed here, so that they stop forwarding. */
final class Departures {
    private static final int AT_ONCE = 1024;

    private final Line line;
    private boolean mayHaveAny;
    private boolean sending;

    Departures(Line line) {
        this.line = line;
    }

    void noted() {
        mayHaveAny = true;
    }

    void tick() {
        if (mayHaveAny && !sending) {
            mayHaveAny = false;
            sendAfter(0);
        }
    }

    /** One birth shard at a time. One that does not answer is passed over until the next tick. */
    private void sendAfter(long inode) {
        List<Long> next = line.begin().scan(Tables.DEPARTED, Key.EMPTY, Key.of(inode), AT_ONCE).stream()
                .map(row -> row.key().longAt(0))
                .toList();
        sending = !next.isEmpty();
        if (!sending) {
            return;
        }
        int shard = Births.shardOf(next.getFirst());
        List<Long> inodes =
                next.stream().filter(number -> Births.shardOf(number) == shard).toList();
        Transaction read = line.begin();
        inodes.forEach(number -> read.get(Tables.DEPARTED, Key.of(number)));
        // A deletion that is still in flight may be lost with this leader.
        line.commit(read, () -> send(shard, inodes));
    }

    private void send(int shard, List<Long> inodes) {
        line.call(shard, PeerRequest.newBuilder().setForget(Forget.newBuilder().addAllInodes(inodes)), answer -> {
            if (answer.hasReply()) {
                Transaction transaction = line.begin();
                inodes.forEach(number -> transaction.delete(Tables.DEPARTED, Key.of(number)));
                line.commit(transaction, () -> sendAfter(inodes.getLast()));
            } else {
                mayHaveAny = true;
                sendAfter(Births.baseOf(shard + 1) - 1);
            }
        });
    }
}
