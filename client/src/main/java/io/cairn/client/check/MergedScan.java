package io.cairn.client.check;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.InodePage;
import io.cairn.protocol.wire.ScanInodes;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * The inodes of all shards in the order of their numbers. Each is given once, however it moves: every shard is asked
 * anew for each page, and the birth shard always has either the inode or word of where it went.
 */
final class MergedScan {
    private static final int FULL_PAGE = 512;
    private static final int LOOKS_FOR_AN_INODE = 32;

    interface Source {
        CompletableFuture<InodePage> scan(int shard, ScanInodes request);

        /** Waits for an inode that is on its way between two shards. */
        boolean hasName(long inode) throws IOException;
    }

    private final List<Integer> shards;
    private final Source source;

    /** A shard is asked for twice what it last added, since most have nothing in a given range of numbers. */
    private final int[] limits;

    MergedScan(List<Integer> shards, Source source) {
        this.shards = shards;
        this.source = source;
        limits = new int[shards.size()];
        Arrays.fill(limits, FULL_PAGE);
    }

    /** It is empty only at the end. */
    InodePage pageAfter(long after, boolean withOrphans) throws IOException {
        InodePage.Builder page = InodePage.newBuilder().setMore(true);
        for (long cursor = after; page.getMore() && page.getInodesCount() == 0; ) {
            SortedMap<Long, ScannedInode> merged = new TreeMap<>();
            cursor = gather(cursor, merged);
            page.setMore(cursor != Long.MAX_VALUE);
            for (ScannedInode entry : merged.values()) {
                (entry.getMovedTo() == 0 ? Optional.of(entry) : find(Inodes.numberOf(entry)))
                        .filter(inode -> withOrphans || !isOrphan(inode))
                        .ifPresent(page::addInodes);
            }
        }
        return page.build();
    }

    /** An inode that is not where its birth shard keeps saying comes with only its number, as any missing record does. */
    Optional<ScannedInode> find(long number) throws IOException {
        for (int look = 1; ; look++) {
            Optional<ScannedInode> atBirth = findAt(Births.shardOf(number), number);
            if (atBirth.isEmpty() || atBirth.get().getMovedTo() == 0) {
                return atBirth;
            }
            Optional<ScannedInode> moved = findAt(atBirth.get().getMovedTo(), number);
            if (moved.isPresent() || !source.hasName(number)) {
                return moved;
            }
            if (look == LOOKS_FOR_AN_INODE) {
                return atBirth;
            }
        }
    }

    long nextIdIn(int shard) throws IOException {
        return Futures.await(source.scan(shard, request(0, 1))).getNextId();
    }

    static boolean isOrphan(ScannedInode inode) {
        return inode.getDirectory() < 0;
    }

    /** Returns the number up to which all shards have answered. */
    private long gather(long after, SortedMap<Long, ScannedInode> merged) throws IOException {
        List<CompletableFuture<InodePage>> asked = new ArrayList<>();
        for (int i = 0; i < limits.length; i++) {
            asked.add(source.scan(shards.get(i), request(after, limits[i])));
        }
        List<InodePage> pages = new ArrayList<>();
        for (CompletableFuture<InodePage> page : asked) {
            pages.add(Futures.await(page));
        }
        long last = pages.stream()
                .filter(InodePage::getMore)
                .mapToLong(page -> Inodes.numberOf(page.getInodes(page.getInodesCount() - 1)))
                .min()
                .orElse(Long.MAX_VALUE);
        for (int i = 0; i < limits.length; i++) {
            List<ScannedInode> added = pages.get(i).getInodesList().stream()
                    .filter(inode -> Inodes.numberOf(inode) <= last)
                    .toList();
            for (ScannedInode inode : added) {
                merged.merge(Inodes.numberOf(inode), inode, (one, other) -> one.getMovedTo() == 0 ? one : other);
            }
            limits[i] = Math.min(FULL_PAGE, Math.max(2, 2 * added.size()));
        }
        return last;
    }

    private Optional<ScannedInode> findAt(int shard, long number) throws IOException {
        return Futures.await(source.scan(shard, request(number - 1, 1))).getInodesList().stream()
                .filter(inode -> Inodes.numberOf(inode) == number)
                .findAny();
    }

    private static ScanInodes request(long after, int limit) {
        return ScanInodes.newBuilder()
                .setAfter(after)
                .setLimit(limit)
                .setWithOrphans(true)
                .setWithForwards(true)
                .build();
    }
}
