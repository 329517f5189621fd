package io.cairn.consensus.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Table;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.Test;

class ValueCacheTest implements Store {
    private static final Table<Long> TABLE = Table.cached(1, Codec.LONG);

    private final ValueCache cache = new ValueCache(new StoreReader(this), () -> 10_000);

    private int storeReads;

    @Override
    public byte[] get(byte[] key) {
        storeReads++;
        return null;
    }

    @Override
    public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {}

    @Test
    void anAbsentKeyIsRememberedUntilOthersPushItOut() {
        read(0);
        read(0);
        assertThat(storeReads).isEqualTo(1);

        for (int key = 1; key <= 1000; key++) {
            read(key);
        }
        read(0);

        assertThat(storeReads).isEqualTo(1002);
    }

    private void read(long key) {
        assertThat(cache.get(TABLE, new Address(TABLE, Key.of(key)))).isNull();
    }
}
