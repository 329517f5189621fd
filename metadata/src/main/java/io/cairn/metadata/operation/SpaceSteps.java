package io.cairn.metadata.operation;

import static io.cairn.protocol.wire.Claim.CLAIM_NONE;

import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.content.Contents;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.space.Ledger;
import io.cairn.metadata.space.Promises;
import io.cairn.metadata.space.Weights;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.Question;
import io.cairn.metadata.stored.Rest;
import io.cairn.metadata.stored.Revoke;
import io.cairn.metadata.upkeep.TrashPurging;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.AskRoom;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FreeSpace;
import io.cairn.protocol.wire.GetUsage;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.NameChange;
import java.util.List;

/** The operations on totals, quotas and full disks, and what quotas mean for all the others. */
public final class SpaceSteps {
    private SpaceSteps() {}

    static MetadataReply.Builder usage(Scope scope, GetUsage request) throws Refusal {
        Inode inode = scope.paths().find(Locations.fromRoot(request.getPath()), false);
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
            committed = file.stored().getUncounted() ? 0 : file.attributes().getSize();
        } else {

            Inode parent = scope.paths()
                    .lastOf(Locations.of(request.getBase(), request.getPath()))
                    .directory();
            scope.caller().requireAdd(parent);
            directory = parent.number();
        }
        long size = Math.max(request.getSize(), committed + request.getAppended());
        Promises.Writer writer = new Promises.Writer(scope.session(), request.getFile());
        return MetadataReply.newBuilder().setRoom(scope.quotas().promise(writer, directory, committed, size));
    }

    static MetadataReply.Builder freeSpace(Scope scope, FreeSpace request) throws Refusal {
        Inode file = scope.tree().find(request.getFile());
        int writer = file == null ? scope.caller().uid() : file.attributes().getUid();
        return MetadataReply.newBuilder().setFreeing(new TrashPurging(scope.books()).makeRoom(scope.span(), writer));
    }

    /** Follows every operation that has succeeded. What records bytes that are written already is never refused. */
    public static MetadataReply.Builder withinQuotas(Scope scope, MetadataRequest request, MetadataReply.Builder reply)
            throws Refusal {

        Promises.Writer writer =
                new Promises.Writer(scope.session(), reply.getAttributes().getInode());
        if (!request.hasAskRoom() && !request.hasPlanCreate()) {
            scope.quotas().spend(writer);
        }
        switch (request.getOperationCase()) {
            case REMOVE -> enforceAtOtherNames(scope, writer);
            case FINISH_RECOVERY, SCAN_TRASH, RESTORE_ITEM, RESTORE_ENTRIES, ASK_ROOM -> {}
            case ABANDON_CONTENT ->
                endPromise(
                        scope,
                        new Promises.Writer(
                                scope.session(), request.getAbandonContent().getContent()));
            case SURRENDER -> {
                if (request.getSurrender().getKeep() == CLAIM_NONE) {
                    endPromise(
                            scope,
                            new Promises.Writer(
                                    scope.session(), request.getSurrender().getInode()));
                }
            }
            case CLOSE_SESSION ->
                scope.books()
                        .space()
                        .promises()
                        .endAllOf(request.getCloseSession().getSession());
            case ACQUIRE, COMMIT_WRITES -> startAfresh(scope, writer, reply);
            case CREATE_FILE, BEGIN_TRUNCATE -> {
                scope.quotas().enforce(writer);
                startAfresh(scope, writer, reply);
            }
            case RENAME -> {
                scope.quotas().enforce(writer);
                recallArrivals(scope);
            }
            default -> scope.quotas().enforce(writer);
        }
        return reply;
    }

    /** The writer forgets its room when it hears the committed size. */
    private static void startAfresh(Scope scope, Promises.Writer writer, MetadataReply.Builder reply) throws Refusal {
        endPromise(scope, writer);
        long directory = scope.tree().referenced(writer.file()).home();
        reply.setUnderQuota(scope.ledger().rulesOf(directory).hasQuota());
    }

    private static void endPromise(Scope scope, Promises.Writer writer) {
        scope.span().onSealed(() -> scope.books().space().promises().end(writer));
    }

    /** For a file or tree that gets another limit. Its writers must commit, and ask for room anew. */
    static void recallRoom(Scope scope, Inode top) throws Refusal {
        SpanningTransaction span = scope.span();
        if (!top.isDirectory() && top.claims().isEmpty()) {
            return;
        }
        if (span.isAlone() || (!top.isDirectory() && span.isHere(top))) {
            scope.books().cuts().requireAtRest(scope.transaction(), scope.guard(), top);
            return;
        }
        Rest.Builder rest = Rest.newBuilder().setTop(top.number());
        Questions.askAll(span, Question.newBuilder().setRest(rest));
        Questions.askAll(span, Question.newBuilder().setRest(rest.setPause(true)));
        scope.ledger().requireSettled(); // A tree that moves is charged with what it has reported.
    }

    /** For a directory that gets another quota. */
    static void forgetAllowances(Scope scope, Inode directory) {
        if (!scope.span().isAlone()) {
            Questions.askAll(
                    scope.span(),
                    Question.newBuilder().setRevoke(Revoke.newBuilder().setQuota(directory.number())));
        }
    }

    private static void recallArrivals(Scope scope) throws Refusal {
        Ledger ledger = scope.ledger();
        List<NameChange> names = scope.changes().names();
        for (NameChange name : names) {
            List<Long> quotas = name.getInode() == 0
                    ? List.of()
                    : ledger.rulesOf(name.getDirectory()).quotas();
            if (!quotas.isEmpty()
                    && !names.stream()
                            .allMatch(other -> ledger.rulesOf(other.getDirectory())
                                    .quotas()
                                    .containsAll(quotas))) {
                recallRoom(scope, scope.tree().referenced(name.getInode()));
            }
        }
    }

    /** A file that loses its first name then counts at another, which may be under another quota. */
    private static void enforceAtOtherNames(Scope scope, Promises.Writer writer) throws Refusal {
        if (scope.changes().inodes().stream()
                .noneMatch(inode -> !inode.isDirectory() && inode.attributes().getLinks() > 0)) {
            return;
        }
        try {
            scope.quotas().enforce(writer);
        } catch (Refusal refusal) {
            throw refusal.code() == ErrorCode.EDQUOT
                    ? new Refusal(
                            ErrorCode.EDQUOT,
                            refusal.getMessage()
                                    + ". The file has another name in there, where it would count; you can remove that one first")
                    : refusal;
        }
    }
}
