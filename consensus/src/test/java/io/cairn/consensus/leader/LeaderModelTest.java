package io.cairn.consensus.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.consensus.memory.MemoryGroup;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Random transactions, commits and failovers, against a sorted map. */
class LeaderModelTest implements LeadershipListener {
    private static final Table<Long> TABLE = Table.cached(255, Codec.LONG);
    private static final Table<Long> NEIGHBOUR = Table.uncached(254, Codec.LONG);
    private static final byte[] ALPHABET = {0, 1, (byte) 0x80, (byte) 0xff};

    private final long seed = Long.getLong("seed", 1);
    private final Random random = new Random(seed);
    private long now;
    private final MemoryGroup group = new MemoryGroup("a", () -> now);
    private Leadership leadership;
    private TreeMap<Key, Long> decided = new TreeMap<>();
    private TreeMap<Key, Long> acknowledged = new TreeMap<>();

    @Override
    public void gained(Leadership gained) {
        leadership = gained;
        decided = new TreeMap<>(acknowledged);
    }

    @Override
    public void lost() {}

    @Test
    void transactionsSeeEveryEarlierDecisionAndTheStoreOnlyWhatWasAcknowledged() {
        System.out.println("-Dseed=" + seed);
        group.start(Runnable::run, this);
        group.elect();
        for (int step = 0; step < 20_000; step++) {
            now += random.nextLong(Leader.LEASE.toNanos() / 8);
            int choice = random.nextInt(100);
            if (choice == 0) {
                group.elect();
            } else if (choice < 25) {
                group.commitNext();
                checkReads(group.staleReader(), acknowledged);
            } else {
                decide(choice < 90);
            }
        }
    }

    private void decide(boolean commits) {
        Transaction transaction = leadership.begin();
        TreeMap<Key, Long> expected = new TreeMap<>(decided);
        for (int writes = 1 + random.nextInt(3); writes > 0; writes--) {
            Key key = randomKey();
            if (random.nextBoolean()) {
                expected.put(key, random.nextLong());
                transaction.put(TABLE, key, expected.get(key));
                transaction.put(NEIGHBOUR, randomKey(), 0L);
            } else {
                expected.remove(key);
                transaction.delete(TABLE, key);
            }
            checkReads(transaction, expected);
        }
        if (commits) {
            decided = expected;
            leadership.commit(transaction, outcome -> {
                if (outcome == Outcome.COMMITTED) {
                    acknowledged = expected;
                }
            });
        }
    }

    private void checkReads(Reader reader, NavigableMap<Key, Long> expected) {
        Key key = randomKey();
        assertThat(reader.get(TABLE, key)).as("seed %d", seed).isEqualTo(expected.get(key));

        Key after = random.nextBoolean() ? null : randomKey();
        int limit = random.nextInt(12);
        List<Row<Long>> rows = (after == null ? expected : expected.tailMap(after, false))
                .entrySet().stream()
                        .filter(row -> row.getKey().startsWith(key))
                        .limit(limit)
                        .map(row -> new Row<>(row.getKey(), row.getValue()))
                        .toList();
        assertThat(reader.scan(TABLE, key, after, limit)).as("seed %d", seed).isEqualTo(rows);
    }

    private Key randomKey() {
        byte[] bytes = new byte[random.nextInt(4)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return Key.of(bytes);
    }
}
