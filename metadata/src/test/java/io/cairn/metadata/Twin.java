package io.cairn.metadata;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.RequestId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One shard that gets the same commands as a cluster, and can be set back to try them in another order. */
final class Twin {
    private static final List<Table<?>> KEPT = List.of(
            Tables.NEXT_ID,
            Tables.ENTRIES,
            Tables.LOCATORS,
            Tables.ALIASES,
            Tables.XATTRS,
            Tables.UNREPORTED,
            Tables.TRASH,
            Tables.TRASH_QUEUES);

    private final Map<Identity, Long> sessions = new HashMap<>();
    private TestShard shard = new TestShard(1);
    private long sequence;

    Answer call(Identity user, String command) {
        long session = sessions.computeIfAbsent(
                user,
                _ -> shard.call(user, Commands.parse("open_session {}").build())
                        .getReply()
                        .getSession());
        RequestId.Builder id = RequestId.newBuilder().setClient(session).setSequence(++sequence);
        return shard.call(user, Commands.parse(command).setId(id).build());
    }

    /** Gives what brings the present tree back. */
    Runnable save() {
        List<Consumer<Transaction>> rows = new ArrayList<>();
        KEPT.forEach(table -> save(table, rows));
        return () -> {
            shard = new TestShard(1);
            sessions.clear();
            shard.gate.run(scope -> rows.forEach(row -> row.accept(scope.transaction())), _ -> {});
            shard.settle();
            shard.group.elect();
            shard.settle();
        };
    }

    private <V> void save(Table<V> table, List<Consumer<Transaction>> rows) {
        for (Row<V> row : shard.group.staleReader().scan(table, Key.EMPTY, null, Integer.MAX_VALUE)) {
            rows.add(transaction -> transaction.put(table, row.key(), row.value()));
        }
    }
}
