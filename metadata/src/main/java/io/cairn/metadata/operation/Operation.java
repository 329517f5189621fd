package io.cairn.metadata.operation;

import io.cairn.metadata.scope.Job;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;

/**
 * The table of operations: for each, whether it must run once, and which class knows its rules.
 *
 * @param step decides the request in a scope, and begins its reply
 */
public record Operation(Kind kind, Step step) {
    public enum Kind {
        /** A read, or a change that is safe to repeat. */
        REPEATABLE,
        /** It needs a request id, and its answer is kept. */
        ONCE,
        /** So, and it uses the capabilities of the id's session even if it names no holder. */
        ONCE_AS_HOLDER
    }

    @FunctionalInterface
    public interface Step {
        MetadataReply.Builder run(Scope scope) throws Refusal;
    }

    @FunctionalInterface
    private interface Action {
        void run(Scope scope) throws Refusal;
    }

    public static Operation of(MetadataRequest r) {
        return switch (r.getOperationCase()) {
            case STAT, LOOKUP, LIST -> repeatable(s -> s.reads().answer(r));
            case OPEN -> repeatable(s -> NameSteps.open(s, r));

            case PLAN_CREATE -> repeatable(s -> NameSteps.planCreate(s, r.getPlanCreate()));
            case CREATE_FILE -> once(locking(r, s -> NameSteps.createFile(s, r.getCreateFile())));
            case MAKE_DIRECTORY -> once(s -> NameSteps.makeDirectory(s, r.getMakeDirectory()));
            case MAKE_SYMLINK -> once(s -> s.show(s.linking().makeSymlink(r.getMakeSymlink())));
            case MAKE_SPECIAL -> once(s -> s.show(s.linking().makeSpecial(r.getMakeSpecial())));
            case MAKE_LINK -> once(s -> s.show(s.linking().makeLink(r.getMakeLink())));
            case MAKE_SNAPSHOT -> once(s -> s.show(new Snapshotting(s, r.getId()).take(r.getMakeSnapshot())));
            case RENAME -> moving(done(s -> s.renaming().rename(r.getRename())));
            case REMOVE -> once(done(s -> s.removal().remove(r.getRemove())));

            case SET_ATTRIBUTES -> once(s -> s.show(s.attributeChange().set(r.getSetAttributes())));
            case OWN_DIRECTORIES -> asHolder(s -> new Owning(s).own(r.getOwnDirectories()));
            case BATCH -> asHolder(s -> new Batching(s).take(r.getBatch()));
            case GET_XATTR -> repeatable(s -> reply().addValues(s.xattrs().get(r.getGetXattr())));
            case LIST_XATTRS -> repeatable(s -> reply().addAllValues(s.xattrs().list(r.getListXattrs())));
            case SET_XATTR -> once(s -> s.show(s.xattrs().set(s.editor(), r.getSetXattr())));
            case GET_POLICY -> repeatable(s -> reply().setPolicy(s.policies().get(r.getGetPolicy())));
            case SET_POLICY -> once(s -> NameSteps.setPolicy(s, r.getSetPolicy()));

            case MOVE_DIRECTORY -> repeatable(done(s -> MoveSteps.force(s, r.getMoveDirectory())));

            case GET_USAGE -> repeatable(s -> SpaceSteps.usage(s, r.getGetUsage()));
            case ASK_ROOM -> repeatable(s -> SpaceSteps.askRoom(s, r.getAskRoom()));
            case FREE_SPACE -> repeatable(s -> SpaceSteps.freeSpace(s, r.getFreeSpace()));
            case SCAN_TRASH -> repeatable(s -> reply().setTrash(s.trashScan().scan(r.getScanTrash())));
            case RESTORE_ITEM -> moving(s -> reply().setRestored(s.restoring().item(r.getRestoreItem())));
            case RESTORE_ENTRIES ->
                moving(s -> reply().setRestored(s.restoring().entries(r.getRestoreEntries())));

            case GET_RELAYOUT -> repeatable(s -> RelayoutSteps.progress(s, r.getGetRelayout()));
            case HURRY_RELAYOUT -> repeatable(done(s -> RelayoutSteps.hurry(s, r.getHurryRelayout())));
            case FIND_RELAYOUTS -> repeatable(s -> RelayoutSteps.find(s, r.getFindRelayouts()));
            case BEGIN_RELAYOUT -> repeatable(s -> RelayoutSteps.begin(s, r.getBeginRelayout()));
            case SWAP_CONTENT -> asHolder(done(s -> RelayoutSteps.swap(s, r.getSwapContent())));
            case FAIL_RELAYOUT -> repeatable(done(s -> RelayoutSteps.fail(s, r.getFailRelayout())));

            case RESERVE_CONTENT -> once(s -> ContentSteps.reserve(s, r.getReserveContent()));
            case RENEW_RESERVED -> repeatable(s -> ContentSteps.renewReserved(s, r.getRenewReserved()));
            case ABANDON_CONTENT -> once(done(s -> ContentSteps.abandon(s, r.getAbandonContent())));
            case ACQUIRE -> asHolder(s -> ContentSteps.acquire(s, r.getAcquire()));
            case GRANT_OBJECTS -> asHolder(s -> ContentSteps.grant(s, r.getGrantObjects()));
            case COMMIT_WRITES -> asHolder(locking(r, writing(s -> ContentSteps.commit(s, r.getCommitWrites()))));
            case UNSHARE -> asHolder(s -> s.writing().unshare(r.getUnshare()).fullReply());
            case SURRENDER -> asHolder(locking(r, done(s -> s.claiming().surrender(r.getSurrender()))));
            case ACCEPT_LOSS ->
                once(s -> s.writing().acceptLoss(r.getAcceptLoss()).fullReply());
            case BEGIN_TRUNCATE -> once(s -> ContentSteps.truncate(s, r.getBeginTruncate()));
            case FINISH_TRUNCATE -> repeatable(done(s -> s.truncation().finish(r.getFinishTruncate())));

            case SET_LOCK -> asHolder(done(s -> s.locking().set(r.getSetLock())));
            case TEST_LOCK -> repeatable(s -> s.locking().test(r.getTestLock()));

            case OPEN_SESSION -> repeatable(s -> SessionSteps.open(s, r.getOpenSession()));
            case RENEW_SESSION -> repeatable(done(s -> SessionSteps.renew(s, r.getRenewSession())));
            case CLOSE_SESSION -> repeatable(done(s -> SessionSteps.close(s, r.getCloseSession())));
            case RENEW_LEASE -> repeatable(s -> SessionSteps.renewLease(s, r));
            case OPERATION_NOT_SET -> repeatable(done(_ -> SessionSteps.releaseOnly(r)));

            case CONSULT -> throw new IllegalArgumentException("a question takes several transactions");
            case PEER -> repeatable(s -> s.participant().answer(r.getPeer()));
            case GET_CHORES -> repeatable(s -> ContentSteps.getChores(s, r.getGetChores()));
            case FINISH_PURGE -> repeatable(done(s -> ContentSteps.finishPurge(s, r.getFinishPurge())));
            case FINISH_RECOVERY ->
                repeatable(writing(done(s -> ContentSteps.finishRecovery(s, r.getFinishRecovery()))));
            case SCAN_INODES -> repeatable(s -> reply().setInodes(s.inspection().scan(r.getScanInodes())));
            case SCAN_LAYERS -> repeatable(s -> reply().setLayers(s.inspection().layers(r.getScanLayers())));
            case FIND_PATH ->
                repeatable(s ->
                        reply().setPath(s.inspection().pathOf(r.getFindPath().getInode())));
            case FIND_RETIRED ->
                repeatable(s -> reply().setRetired(s.inspection().retired(r.getFindRetired())));
        };
    }

    public static Operation of(Job job) {
        return repeatable(done(job::attempt));
    }

    /** For a change that may bring files under another policy. */
    private static Operation moving(Step step) {
        return once(scope -> {
            MetadataReply.Builder reply = step.run(scope);
            scope.relayouts().moved(scope.changes().names());
            return reply;
        });
    }

    /** For a change that may give a file data to code. */
    private static Step writing(Step step) {
        return scope -> {
            MetadataReply.Builder reply = step.run(scope);
            scope.relayouts().written(scope.changes().inodes());
            return reply;
        };
    }

    /** For a change that may also begin or end an output stream. */
    private static Step locking(MetadataRequest request, Step step) {
        return !request.hasStreamLock()
                ? step
                : scope -> {
                    MetadataReply.Builder reply = step.run(scope);
                    long file = request.hasSurrender()
                            ? request.getSurrender().getInode()
                            : reply.getAttributes().getInode();
                    scope.locking()
                            .setAlong(
                                    file,
                                    request.getStreamLock(),
                                    scope.changes().isNew(file));
                    return reply;
                };
    }

    private static Operation asHolder(Step step) {
        return new Operation(Kind.ONCE_AS_HOLDER, step);
    }

    private static Operation repeatable(Step step) {
        return new Operation(Kind.REPEATABLE, step);
    }

    private static Operation once(Step step) {
        return new Operation(Kind.ONCE, step);
    }

    private static Step done(Action action) {
        return scope -> {
            action.run(scope);
            return reply();
        };
    }

    private static MetadataReply.Builder reply() {
        return MetadataReply.newBuilder();
    }
}
