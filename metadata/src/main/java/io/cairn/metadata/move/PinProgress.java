package io.cairn.metadata.move;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import java.util.ArrayList;
import java.util.List;

/** Tells whoever waits for a pinned tree to arrive how much of it this shard has yet to hand over. */
public final class PinProgress {
    private static final int MAX_ROWS = 256;

    private PinProgress() {}

    /** In directories. It queues what the sweep has yet to come to, and is 0 for what no pin binds. */
    public static int left(Site site, Inode top) throws Refusal {
        int pin = top.isDirectory() ? Pins.binding(site.span(), top) : 0;
        if (pin == 0) {
            return 0;
        }
        for (long seam : within(site, Tables.SEAMS, top)) {
            new Visit(site, new Idleness(() -> 0, _ -> false), null).look(seam, ByteString.EMPTY, false);
        }
        boolean mayHaveMore = site.local()
                        .scan(Tables.MOVE_QUEUE, Key.EMPTY, null, MAX_ROWS + 1)
                        .size()
                > MAX_ROWS;
        return within(site, Tables.MOVE_QUEUE, top).size() + (mayHaveMore || !site.exists(pin) ? 1 : 0);
    }

    private static List<Long> within(Site site, Table<?> table, Inode top) throws Refusal {
        Tree tree = new Tree(site.span());
        List<Long> directories = new ArrayList<>();
        for (Row<?> row : site.local().scan(table, Key.EMPTY, null, MAX_ROWS)) {
            Inode directory = site.directory(row.key().longAt(0));
            if (directory != null && tree.isWithin(directory, top)) {
                directories.add(directory.number());
            }
        }
        return directories;
    }
}
