package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.MALFORMED;

import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;

/**
 * The table of operations: for each, whether it must run once, and which class knows its rules.
 *
 * @param step decides the request in a scope, and begins its reply
 */
record Operation(Kind kind, Step step) {
    enum Kind {
        /** A read, or a change that is safe to repeat. */
        REPEATABLE,
        /** It needs a request id, and its answer is kept. */
        ONCE
    }

    @FunctionalInterface
    interface Step {
        MetadataReply.Builder run(Scope scope) throws Refusal;
    }

    @FunctionalInterface
    private interface Action {
        void run(Scope scope) throws Refusal;
    }

    static Operation of(MetadataRequest r) {
        return switch (r.getOperationCase()) {
            case STAT, LOOKUP, OPEN, LIST -> repeatable(s -> s.reads().answer(r));

            case PLAN_CREATE ->
                repeatable(s -> reply().setLayout(
                                s.creation(r.getPlanCreate().getCreate()).plan(s.policies())));
            case CREATE_FILE -> once(s -> s.create(r.getCreateFile()).fullReply());
            case MAKE_DIRECTORY ->
                once(s -> s.linking().makeDirectory(r.getMakeDirectory()).reply());
            case MAKE_SYMLINK ->
                once(s -> s.linking().makeSymlink(r.getMakeSymlink()).reply());
            case MAKE_SPECIAL ->
                once(s -> s.linking().makeSpecial(r.getMakeSpecial()).reply());
            case MAKE_LINK -> once(s -> s.linking().makeLink(r.getMakeLink()).reply());
            case RENAME -> once(done(s -> s.renaming().rename(r.getRename())));
            case REMOVE -> once(done(s -> s.removal().remove(r.getRemove())));

            case SET_ATTRIBUTES ->
                once(s -> s.attributeChange().set(r.getSetAttributes()).reply());
            case GET_XATTR -> repeatable(s -> reply().addValues(s.xattrs().get(r.getGetXattr())));
            case LIST_XATTRS -> repeatable(s -> reply().addAllValues(s.xattrs().list(r.getListXattrs())));
            case SET_XATTR ->
                once(s -> s.xattrs().set(s.editor(), r.getSetXattr()).reply());
            case GET_POLICY -> repeatable(s -> reply().setPolicy(s.policies().get(r.getGetPolicy())));
            case SET_POLICY -> once(s -> reply().setPolicy(s.policies().set(s.caller(), s.editor(), r.getSetPolicy())));

            case RESERVE_CONTENT -> once(s -> reply().setReserved(s.reserve(r.getReserveContent())));
            case ABANDON_CONTENT -> once(done(s -> s.abandon(r.getAbandonContent())));
            case GRANT_OBJECTS -> once(s -> s.grant(r.getGrantObjects()));
            case COMMIT_WRITES ->
                once(s -> s.writing().commit(r.getCommitWrites()).fullReply());
            case ACCEPT_LOSS ->
                once(s -> s.writing().acceptLoss(r.getAcceptLoss()).fullReply());
            case BEGIN_TRUNCATE ->
                once(s -> s.truncation().begin(r.getBeginTruncate()).fullReply());
            case FINISH_TRUNCATE -> repeatable(done(s -> s.truncation().finish(r.getFinishTruncate())));

            case OPEN_SESSION -> repeatable(s -> reply().setSession(s.openSession()));
            case RENEW_SESSION -> repeatable(done(s -> s.renewSession(r.getRenewSession())));
            case CLOSE_SESSION -> repeatable(done(s -> s.closeSession(r.getCloseSession())));

            case GET_CHORES -> repeatable(s -> reply().setChores(s.getChores(r.getGetChores())));
            case FINISH_PURGE -> repeatable(done(s -> s.finishPurge(r.getFinishPurge())));
            case SCAN_INODES -> repeatable(s -> reply().setInodes(s.inspection().scan(r.getScanInodes())));
            case FIND_PATH ->
                repeatable(s ->
                        reply().setPath(s.inspection().pathOf(r.getFindPath().getInode())));
            case FIND_RETIRED ->
                repeatable(s -> reply().setRetired(s.inspection().retired(r.getFindRetired())));

            case ACQUIRE, SURRENDER, SET_LOCK, TEST_LOCK, RENEW_LEASE, FINISH_RECOVERY, OPERATION_NOT_SET ->
                repeatable(_ -> {
                    throw new Refusal(MALFORMED, "unknown operation. Check that both ends run the same Cairn.");
                });
        };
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
