package io.cairn.client.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.InodePage;
import io.cairn.protocol.wire.ScanInodes;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MergedScanTest implements MergedScan.Source {
    private static final int INODES = 2000;

    private final NavigableMap<Long, Integer> homes = new TreeMap<>();
    private final Set<Long> trashed = new HashSet<>();

    /** They are in no shard, though their birth shard forwards them. */
    private final Set<Long> vanished = new HashSet<>();

    private final MergedScan scan = new MergedScan(List.of(1, 2, 3), this);
    private Runnable betweenRequests = () -> {};
    private long fetched;

    @Test
    void everyInodeComesOnceThoughTheyMoveBetweenAnyTwoRequests() throws IOException {
        Random random = new Random(1);
        for (long inode = 1; inode <= INODES; inode++) {
            homes.put(inode, 1 + random.nextInt(4));
        }
        betweenRequests = () -> random.longs(200, 1, INODES).forEach(inode -> homes.put(inode, 1 + random.nextInt(4)));

        assertThat(scanAll()).isEqualTo(List.copyOf(homes.keySet()));
    }

    @Test
    void shardsThatHaveOnlyLaterNumbersAreNotReadAgainAndAgain() throws IOException {
        for (int shard = 1; shard <= 3; shard++) {
            for (long counter = 1; counter <= INODES; counter++) {
                homes.put(((shard - 1L) << 48) + counter, shard);
            }
        }

        assertThat(scanAll()).isEqualTo(List.copyOf(homes.keySet()));
        assertThat(fetched).isLessThan(3 * (INODES + 512));
    }

    @Test
    void whatIsInTheTrashIsPassedOverAndWhatHasVanishedIsNot() throws IOException {
        for (long inode = 1; inode <= INODES; inode++) {
            homes.put(inode, 2);
            trashed.add(inode);
        }
        trashed.remove(1500L);
        vanished.addAll(List.of(1500L, 1600L));

        assertThat(scanAll()).containsExactly(1500L);
    }

    @Test
    void aCohortEndsThoughInodesAreBornFasterThanItIsRead() throws IOException {
        long first = (1L << 48) + 1;
        homes.put(1L, 2);
        LongStream.range(first, first + INODES).forEach(inode -> homes.put(inode, 1 + (int) (inode % 3)));
        Cohort cohort = new Cohort(scan, 2);
        betweenRequests = () -> IntStream.range(0, 1000).forEach(each -> homes.put(homes.lastKey() + 1, 2));

        List<Long> seen = new ArrayList<>();
        for (List<ScannedInode> page = cohort.nextPage(); !page.isEmpty(); page = cohort.nextPage()) {
            page.forEach(inode -> seen.add(Inodes.numberOf(inode)));
            assertThat(seen).hasSizeLessThanOrEqualTo(INODES);
        }
        assertThat(seen)
                .isEqualTo(LongStream.range(first, first + INODES).boxed().toList());
    }

    @Override
    public CompletableFuture<InodePage> scan(int shard, ScanInodes request) {
        betweenRequests.run();
        List<Long> known = homes.tailMap(request.getAfter(), false).keySet().stream()
                .filter(inode ->
                        Births.shardOf(inode) == shard || (homes.get(inode) == shard && !vanished.contains(inode)))
                .limit(request.getLimit() + 1L)
                .toList();
        InodePage.Builder page = InodePage.newBuilder()
                .setMore(known.size() > request.getLimit())
                .setNextId(homes.lowerKey((long) shard << 48) + 1);
        known.stream().limit(request.getLimit()).forEach(inode -> page.addInodes(describe(shard, inode)));
        fetched += page.getInodesCount();
        return CompletableFuture.completedFuture(page.build());
    }

    @Override
    public boolean hasName(long inode) {
        return !trashed.contains(inode);
    }

    private ScannedInode.Builder describe(int shard, long inode) {
        ScannedInode.Builder scanned =
                ScannedInode.newBuilder().setAttributes(Attributes.newBuilder().setInode(inode));
        return homes.get(inode) == shard
                ? scanned.setDirectory(trashed.contains(inode) ? -2 : 1)
                : scanned.setMovedTo(homes.get(inode));
    }

    private List<Long> scanAll() throws IOException {
        List<Long> seen = new ArrayList<>();
        InodePage page;
        do {
            page = scan.pageAfter(seen.isEmpty() ? 0 : seen.get(seen.size() - 1), false);
            page.getInodesList().forEach(inode -> seen.add(Inodes.numberOf(inode)));
        } while (page.getMore());
        return seen;
    }
}
