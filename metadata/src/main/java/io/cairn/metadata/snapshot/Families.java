package io.cairn.metadata.snapshot;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.Unit;
import io.cairn.protocol.wire.Content;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** Finds the files that have one content id, which are all that can share an object. */
public final class Families {
    private final Transaction transaction;

    public Families(Transaction transaction) {
        this.transaction = transaction;
    }

    /** For a file that has got content whose id is not its own number. */
    public void join(long inode, Content content) {
        transaction.put(Tables.FAMILIES, Key.of(content.getId(), inode), Empty.getDefaultInstance());
    }

    void leave(long inode, Content content) {
        if (content.getId() != inode) {
            transaction.delete(Tables.FAMILIES, Key.of(content.getId(), inode));
        }
    }

    /** The members after an inode, by their numbers, deleted ones included. There are more only if it gives the limit. */
    public List<Inode> after(SpanningTransaction span, long content, long inode, int limit) throws Refusal {
        SortedSet<Long> numbers = new TreeSet<>();
        transaction
                .scan(Tables.FAMILIES, Key.of(content), Key.of(content, inode), limit)
                .forEach(row -> numbers.add(row.key().longAt(Long.BYTES)));
        if (inode < content) {
            numbers.add(content);
        }
        span.requireInodes(numbers, Unit.Grip.PEEK);
        Tree tree = new Tree(transaction);
        List<Inode> members = new ArrayList<>();
        for (long number : numbers) {
            // The founder has no row. Another shard's member may have gone since the rows were read.
            Inode member = number == content || !span.isAlone() ? tree.find(number) : tree.referenced(number);
            if (member != null && member.content().getId() == content) {
                members.add(member);
            }
        }
        return members.subList(0, Math.min(limit, members.size()));
    }
}
