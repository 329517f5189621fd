package io.cairn.metadata.operation;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Claim.CLAIM_NONE;
import static io.cairn.protocol.wire.ErrorCode.ENOTDIR;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.OwnDirectories;
import io.cairn.protocol.wire.OwnedDirectory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Gives a session directories in which it may change names first, and tell the shard later. */
final class Owning {
    private static final int MAX_DIRECTORIES = 128;

    /** One request looks at so many. A larger directory counts as shared. */
    private static final int MAX_ENTRIES = 8192;

    private final Scope scope;
    private final Deque<Inode> due = new ArrayDeque<>();
    private long entriesLeft = MAX_ENTRIES;

    Owning(Scope scope) {
        this.scope = scope;
    }

    MetadataReply.Builder own(OwnDirectories request) throws Refusal {
        scope.caller().requireRoot();
        Inode top = scope.reach().get(request.getDirectory());
        if (!top.isDirectory()) {
            throw Refusal.of(ENOTDIR);
        }
        MetadataReply.Builder reply = MetadataReply.newBuilder();
        tryOwn(top, reply);
        if (request.getBelow() && top.home() != 0 && isOwn(scope.tree().parentOf(top))) {
            due.addAll(laterSiblings(top));
        }
        while (request.getBelow() && !due.isEmpty() && reply.getOwnedCount() < MAX_DIRECTORIES) {
            Inode next = due.pop();
            if (next.stored().getEntries() <= entriesLeft) {
                tryOwn(next, reply);
            }
        }
        return reply;
    }

    private boolean isOwn(Inode directory) {
        return Claims.of(directory, scope.session()) != CLAIM_NONE;
    }

    private List<Inode> laterSiblings(Inode directory) {
        return scope
                .span()
                .local()
                .scan(
                        Tables.ENTRIES,
                        Key.of(directory.home()),
                        directory.place().key(),
                        MAX_DIRECTORIES)
                .stream()
                .map(row -> new Inode(new Place(directory.home(), Tree.nameOf(row)), row.value()))
                .filter(Inode::isDirectory)
                .toList();
    }

    private void tryOwn(Inode directory, MetadataReply.Builder reply) throws Refusal {
        long number = directory.number();
        // Under a quota, a change must be refused before it returns.
        if (isOwn(directory)
                || directory.attributes().getReadOnly()
                || scope.transaction().get(Tables.UNFILLED, Key.of(number)) != null
                || scope.ledger().rulesOf(number).hasQuota()
                || !scope.claiming().tryBuffer(directory)) {
            return;
        }
        scope.span().reshape(List.of(number)); // No path may lead through another shard's copy unseen.
        new Claims(scope.transaction(), scope.guard()).own(scope.tree().referenced(number), scope.session());
        long entries = directory.stored().getEntries();
        reply.setClaim(CLAIM_BUFFER)
                .addOwned(OwnedDirectory.newBuilder()
                        .setInode(number)
                        .setLayout(scope.policies().layoutIn(directory))
                        .setEntries(entries)
                        .setUnshared(entries <= entriesLeft && survey(number)));
    }

    /** Says whether the directory is unshared, and makes its subdirectories due, in the order that rm(1) takes. */
    private boolean survey(long directory) {
        boolean unshared = true;
        List<Inode> below = new ArrayList<>();
        for (Row<EntryRecord> row : scope.span().local().scan(Tables.ENTRIES, Key.of(directory), null, MAX_ENTRIES)) {
            entriesLeft--;
            Inode child = new Inode(new Place(directory, Tree.nameOf(row)), row.value());
            if (!row.value().hasAttributes()) {
                unshared = unshared && row.value().getStub().getIsDirectory();
            } else if (child.isDirectory()) {
                below.add(child);
            } else {
                unshared = unshared && child.hasOneName() && scope.grantor().isUnshared(child);
            }
        }
        below.reversed().forEach(due::push);
        return unshared;
    }
}
