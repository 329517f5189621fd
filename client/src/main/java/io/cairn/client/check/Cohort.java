package io.cairn.client.check;

import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.InodePage;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.util.List;

/**
 * The inodes with a name that have been born in one shard so far, wherever they are now. It leaves out later ones, which
 * may come faster than they are read.
 */
public final class Cohort {
    private final MergedScan scan;
    private final long end;
    private long after;

    Cohort(MergedScan scan, int shard) throws IOException {
        this.scan = scan;
        this.end = scan.nextIdIn(shard);
        this.after = Births.baseOf(shard);
    }

    /** It is empty only at the end. */
    public List<ScannedInode> nextPage() throws IOException {
        if (after >= end) {
            return List.of();
        }
        InodePage page = scan.pageAfter(after, false);
        List<ScannedInode> inodes = page.getInodesList();
        after = page.getMore() ? Inodes.numberOf(inodes.get(inodes.size() - 1)) : end;
        return inodes.stream().filter(inode -> Inodes.numberOf(inode) < end).toList();
    }
}
