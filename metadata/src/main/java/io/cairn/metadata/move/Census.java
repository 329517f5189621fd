package io.cairn.metadata.move;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.layout.StableHash;
import java.util.ArrayList;
import java.util.List;

/**
 * How many inodes a shard has, and where. One in 64 is listed by the hash of its number. So the first rows are a fair
 * sample, the last of those tells the density, and no counter is rewritten by every create.
 */
final class Census {
    private static final int RARITY_BITS = 6;
    private static final int SAMPLE = 1024;

    private Census() {}

    static void arrived(Transaction transaction, long inode) {
        long hash = hashOf(inode);
        if (isListed(hash)) {
            transaction.put(Tables.CENSUS, Key.of(hash), inode);
        }
    }

    static void left(Transaction transaction, long inode) {
        long hash = hashOf(inode);
        if (isListed(hash)) {
            transaction.delete(Tables.CENSUS, Key.of(hash));
        }
    }

    static long estimate(Reader reader) {
        List<Row<Long>> rows = reader.scan(Tables.CENSUS, Key.EMPTY, null, SAMPLE);
        return rows.size() < SAMPLE
                ? (long) rows.size() << RARITY_BITS
                : (long) ((SAMPLE - 1) * 0x1p64 / (double) rows.getLast().key().longAt(0));
    }

    static List<Sample> samples(Reader reader) {
        List<Sample> samples = new ArrayList<>();
        for (Row<Long> row : reader.scan(Tables.CENSUS, Key.EMPTY, null, SAMPLE)) {
            Place place = reader.get(Tables.LOCATORS, Key.of(row.value()));
            if (place != null) {
                samples.add(new Sample(place, 1));
            }
        }
        return samples;
    }

    private static long hashOf(long inode) {
        return StableHash.of(inode, 0);
    }

    private static boolean isListed(long hash) {
        return hash >>> (Long.SIZE - RARITY_BITS) == 0;
    }
}
