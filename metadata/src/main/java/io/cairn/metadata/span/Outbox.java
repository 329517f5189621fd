package io.cairn.metadata.span;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Finish;
import io.cairn.metadata.stored.PeerRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Brings each committed transaction's writes to its participants, for as long as that takes. */
public final class Outbox {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(10);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(200);

    private record Watcher(Set<Key> rows, Runnable then) {}

    private final Line line;
    private final Set<Key> open = new HashSet<>();
    private final List<Watcher> watchers = new ArrayList<>();

    Outbox(Line line) {
        this.line = line;
    }

    /** Runs the task once all that has been decided so far is applied at its participants, which may be at once. */
    public void whenDrained(Runnable task) {
        if (open.isEmpty()) {
            task.run();
        } else {
            watchers.add(new Watcher(new HashSet<>(open), task));
        }
    }

    static Key keyOf(int shard, long ticket) {
        return Key.of(shard, ticket);
    }

    static int shardOf(Key key) {
        return (int) key.longAt(0);
    }

    /** What a new leader reads is committed. */
    void load(Reader reader) {
        for (Row<Finish> row : reader.scan(Tables.OUTBOX, Key.EMPTY, null, Integer.MAX_VALUE)) {
            open.add(row.key());
            send(row.key(), row.value());
        }
    }

    void expect(Collection<Key> rows) {
        open.addAll(rows);
    }

    void send(Key key, Finish finish) {
        send(key, finish, FIRST_PAUSE);
    }

    private void send(Key key, Finish finish, Duration pause) {
        line.call(shardOf(key), PeerRequest.newBuilder().setFinish(finish), answer -> {
            if (answer.hasReply()) {
                acknowledged(key);
            } else {
                Duration next = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
                line.after(pause, () -> send(key, finish, next));
            }
        });
    }

    private void acknowledged(Key key) {
        Transaction transaction = line.begin();
        transaction.delete(Tables.OUTBOX, key);
        line.commit(transaction, () -> {});
        open.remove(key);
        watchers.forEach(watcher -> watcher.rows().remove(key));
        List<Watcher> done =
                watchers.stream().filter(watcher -> watcher.rows().isEmpty()).toList();
        watchers.removeIf(watcher -> watcher.rows().isEmpty());
        done.forEach(watcher -> watcher.then().run());
    }
}
