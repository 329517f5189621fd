package io.cairn.metadata.move;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Capabilities;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.space.Space;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one try at a piece of this package's work runs in.
 *
 * @param isCopying whether a snapshot is being copied, which needs everything to stay where it is
 */
public record Site(
        SpanningTransaction span,
        Guard guard,
        Capabilities capabilities,
        Space space,
        Popularity popularity,
        boolean isCopying) {

    int shard() {
        return span.shard();
    }

    /** The rows that are stored in this shard. */
    Transaction local() {
        return span.local();
    }

    Transaction at(int other) {
        return span.at(other);
    }

    /** Ends the try while a snapshot is being copied, or a new leader does not know which files are open. */
    void requireMovable() throws Refusal {
        if (isCopying || !capabilities.leases().knowsWhatIsOpen()) {
            throw Refusal.waiting();
        }
    }

    boolean exists(int other) {
        return other >= 1 && other <= span.shardCount();
    }

    /** Of another shard, only its shape. Null if it has been deleted. */
    @Nullable
    Inode directory(long number) throws Refusal {
        Inode inode = new Tree(span).find(number);
        return inode == null || inode.place().isOrphan() ? null : inode;
    }

    /** The names that this shard has in a directory, and the records that it keeps under other shards' names. */
    List<Row<EntryRecord>> rowsIn(long directory, ByteString after, int limit) {
        return local().scan(Tables.ENTRIES, Key.of(directory), new Place(directory, after).key(), limit);
    }
}
