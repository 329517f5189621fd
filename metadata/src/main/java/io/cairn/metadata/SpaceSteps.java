package io.cairn.metadata;

import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.space.Promises;
import io.cairn.metadata.space.Weights;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.AskRoom;
import io.cairn.protocol.wire.FreeSpace;
import io.cairn.protocol.wire.GetUsage;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;

/** The operations on totals, quotas and full disks, and what quotas mean for all the others. */
final class SpaceSteps {
    private SpaceSteps() {}

    static MetadataReply.Builder usage(Scope scope, GetUsage request) throws Refusal {
        Inode inode = scope.paths().find(PathWalk.fromRoot(request.getPath()), false);
        if (inode.isDirectory()) {
            scope.caller().requireAccess(inode, true, false);
            scope.ledger().requireSettled();
        }
        return MetadataReply.newBuilder().setTotals(Weights.of(scope.guard().show(inode)));
    }

    static MetadataReply.Builder askRoom(Scope scope, AskRoom request) throws Refusal {
        Contents.checkSize(request.getSize());
        Contents.checkSize(request.getAppended());
        long directory;
        long committed = 0;
        if (request.getPath().isEmpty()) {
            Inode file = scope.writing().writable(request.getFile());
            directory = file.home();
            committed = file.attributes().getSize();
        } else {
            Location.Builder at = Location.newBuilder().setBase(request.getBase());
            Inode parent =
                    scope.paths().lastOf(at.setPath(request.getPath()).build()).directory();
            scope.caller().requireAdd(parent);
            directory = parent.number();
        }
        long size = Math.max(request.getSize(), committed + request.getAppended());
        Promises.Writer writer = new Promises.Writer(scope.session(), request.getFile());
        return MetadataReply.newBuilder().setRoom(scope.quotas().promise(writer, directory, committed, size));
    }

    static MetadataReply.Builder freeSpace(Scope scope, FreeSpace request) throws Refusal {
        scope.caller().requireNode();
        Inode file = scope.tree().find(request.getFile());
        int writer = file == null ? scope.caller().uid() : file.attributes().getUid();
        return MetadataReply.newBuilder()
                .setFreeing(new TrashPurging(scope.books()).makeRoom(scope.transaction(), writer));
    }

    /** Follows every operation that has succeeded. What records bytes that are written already is never refused. */
    static MetadataReply.Builder withinQuotas(Scope scope, MetadataRequest request, MetadataReply.Builder reply)
            throws Refusal {
        Promises promises = scope.books().space().promises();
        Promises.Writer writer =
                new Promises.Writer(scope.session(), reply.getAttributes().getInode());
        switch (request.getOperationCase()) {
            case REMOVE, FINISH_RECOVERY, SCAN_TRASH, RESTORE_ITEM, RESTORE_ENTRIES, ASK_ROOM -> {}
            case ABANDON_CONTENT ->
                promises.end(new Promises.Writer(
                        scope.session(), request.getAbandonContent().getContent()));
            case CLOSE_SESSION -> promises.endAllOf(request.getCloseSession().getSession());
            case ACQUIRE, COMMIT_WRITES -> startAfresh(scope, writer, reply);
            case CREATE_FILE, BEGIN_TRUNCATE -> {
                scope.quotas().enforce(writer);
                startAfresh(scope, writer, reply);
            }
            case RENAME -> {
                scope.quotas().enforce(writer);
                recallDirectories(scope);
            }
            default -> scope.quotas().enforce(writer);
        }
        return reply;
    }

    /** The writer forgets its room when it hears the committed size. */
    private static void startAfresh(Scope scope, Promises.Writer writer, MetadataReply.Builder reply) throws Refusal {
        if (!scope.guard().isBlocked()) {
            scope.books().space().promises().end(writer);
        }
        long directory = scope.tree().referenced(writer.file()).home();
        reply.setUnderQuota(scope.ledger().rulesOf(directory).hasQuota());
    }

    /** A tree that comes under a quota may have buffered directories, whose files could no longer be refused. */
    private static void recallDirectories(Scope scope) throws Refusal {
        if (scope.changes().demands().movesTreeUnderQuota()) {
            scope.guard().requireUnclaimed(new Claims(scope.transaction(), scope.guard()).directories());
        }
    }
}
