package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.MALFORMED;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.AbandonContent;
import io.cairn.protocol.wire.Chores;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.FinishPurge;
import io.cairn.protocol.wire.GetChores;
import io.cairn.protocol.wire.GrantObjects;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.RequestId;
import io.cairn.protocol.wire.ReserveContent;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** Hands each request to the class that knows its rules, and shapes the reply. */
final class Operations {
    private static final MetadataReply DONE = MetadataReply.getDefaultInstance();

    private final Ids ids;
    private final Sessions sessions;
    private final Reservations reservations;
    private final ChoreQueue chores;
    private final InstantSource wallClock;

    Operations(Ids ids, Sessions sessions, Reservations reservations, ChoreQueue chores, InstantSource wallClock) {
        this.ids = ids;
        this.sessions = sessions;
        this.reservations = reservations;
        this.chores = chores;
        this.wallClock = wallClock;
    }

    void makeRoot(Transaction transaction, Identity owner) {
        editor(transaction).addRoot(ids.next(transaction), owner);
    }

    Answer decide(Transaction transaction, Caller caller, MetadataRequest request) {
        if (request.hasId()) {
            sessions.heard(request.getId().getClient(), caller);
        }
        Answers.Decision decision = () -> run(transaction, caller, request);
        if (!mustRunOnce(request)) {
            return Answers.attempt(transaction, decision);
        }
        if (!request.hasId()) {
            return new Refusal(MALFORMED, "this change needs a request id").answer();
        }
        try {
            RequestId id = request.getId();
            return Answers.once(transaction, id, sessions.require(transaction, id.getClient(), caller), decision);
        } catch (Refusal refusal) {
            return refusal.answer();
        }
    }

    private static boolean mustRunOnce(MetadataRequest request) {
        return switch (request.getOperationCase()) {
            case MAKE_DIRECTORY, CREATE_FILE, MAKE_SYMLINK, MAKE_LINK, RENAME, REMOVE, SET_ATTRIBUTES -> true;
            case RESERVE_CONTENT, ABANDON_CONTENT, GRANT_OBJECTS, COMMIT_WRITES, BEGIN_TRUNCATE, ACCEPT_LOSS -> true;
            case STAT, OPEN, LIST, PLAN_CREATE, GET_CHORES, SCAN_INODES, FIND_PATH, FIND_RETIRED -> false;
            case OPEN_SESSION, RENEW_SESSION, CLOSE_SESSION, FINISH_TRUNCATE, FINISH_PURGE -> false;
            default -> false;
        };
    }

    private MetadataReply run(Transaction transaction, Caller caller, MetadataRequest request) throws Refusal {
        Scope scope = new Scope(transaction, caller, request.getId().getClient());
        return switch (request.getOperationCase()) {
            case STAT, OPEN, LIST -> new Reads(scope.tree, caller).answer(request);
            case PLAN_CREATE ->
                reply().setLayout(scope.creation(request.getPlanCreate().getCreate())
                                .plan())
                        .build();
            case CREATE_FILE -> scope.create(request.getCreateFile()).fileReply();
            case MAKE_DIRECTORY ->
                scope.linking().makeDirectory(request.getMakeDirectory()).attributesReply();
            case MAKE_SYMLINK ->
                scope.linking().makeSymlink(request.getMakeSymlink()).attributesReply();
            case MAKE_LINK -> scope.linking().makeLink(request.getMakeLink()).attributesReply();
            case RENAME -> done(() -> scope.renaming().rename(request.getRename()));
            case REMOVE -> done(() -> scope.removal().remove(request.getRemove()));
            case SET_ATTRIBUTES ->
                scope.attributeChange().set(request.getSetAttributes()).attributesReply();

            case RESERVE_CONTENT ->
                reply().setReserved(scope.reserve(request.getReserveContent())).build();
            case ABANDON_CONTENT -> done(() -> scope.abandon(request.getAbandonContent()));
            case GRANT_OBJECTS -> scope.grant(request.getGrantObjects());
            case COMMIT_WRITES ->
                scope.writing().commit(request.getCommitWrites()).fileReply();
            case ACCEPT_LOSS ->
                scope.writing().acceptLoss(request.getAcceptLoss()).fileReply();
            case BEGIN_TRUNCATE ->
                scope.truncation().begin(request.getBeginTruncate()).fileReply();
            case FINISH_TRUNCATE -> done(() -> scope.truncation().finish(request.getFinishTruncate()));

            case OPEN_SESSION ->
                reply().setSession(sessions.open(transaction, caller)).build();
            case RENEW_SESSION ->
                done(() -> sessions.renew(transaction, request.getRenewSession().getSession(), caller));
            case CLOSE_SESSION -> done(() -> sessions.close(transaction, request.getCloseSession(), caller));

            case GET_CHORES ->
                reply().setChores(scope.getChores(request.getGetChores())).build();
            case FINISH_PURGE -> done(() -> scope.finishPurge(request.getFinishPurge()));
            case SCAN_INODES ->
                reply().setInodes(scope.inspection().scan(request.getScanInodes()))
                        .build();
            case FIND_PATH ->
                reply().setPath(scope.inspection().pathOf(request.getFindPath().getInode()))
                        .build();
            case FIND_RETIRED ->
                reply().setRetired(scope.inspection().retired(ids, request.getFindRetired()))
                        .build();

            default ->
                throw new Refusal(MALFORMED, "unknown operation. Check that both ends run the same Cairn.");
        };
    }

    @FunctionalInterface
    private interface Action {
        void run() throws Refusal;
    }

    private static MetadataReply done(Action action) throws Refusal {
        action.run();
        return DONE;
    }

    private static MetadataReply.Builder reply() {
        return MetadataReply.newBuilder();
    }

    private TreeEditor editor(Transaction transaction) {
        return new TreeEditor(transaction, chores, ChronoUnit.NANOS.between(Instant.EPOCH, wallClock.instant()));
    }

    /** Gives each operation just what it needs of one request's transaction, caller and session. */
    private final class Scope {
        final Tree tree;
        private final Transaction transaction;
        private final Caller caller;
        private final long session;

        Scope(Transaction transaction, Caller caller, long session) {
            this.tree = new Tree(transaction);
            this.transaction = transaction;
            this.caller = caller;
            this.session = session;
        }

        FileCreation creation(CreateFile request) {
            return new FileCreation(paths(), caller, request);
        }

        Linking linking() {
            return new Linking(paths(), caller, editor(transaction), () -> ids.next(transaction));
        }

        Renaming renaming() {
            return new Renaming(tree, paths(), caller, editor(transaction));
        }

        Removal removal() {
            return new Removal(paths(), caller, editor(transaction));
        }

        AttributeChange attributeChange() {
            return new AttributeChange(paths(), caller, editor(transaction));
        }

        Writing writing() {
            return new Writing(tree, caller, editor(transaction));
        }

        Truncation truncation() {
            return new Truncation(transaction, caller, editor(transaction), chores);
        }

        Inspection inspection() {
            return new Inspection(transaction, caller);
        }

        Inode create(CreateFile request) throws Refusal {
            FileCreation.ContentSource source = request.hasContent()
                    ? () -> reservations.attach(transaction, session, request.getContent())
                    : () -> Contents.empty(ids.next(transaction));
            return creation(request).create(editor(transaction), source);
        }

        Range reserve(ReserveContent request) throws Refusal {
            return reservations.reserve(transaction, session, request);
        }

        void abandon(AbandonContent request) throws Refusal {
            reservations.abandon(transaction, session, request.getContent());
        }

        MetadataReply grant(GrantObjects request) throws Refusal {
            if (request.hasInode()) {
                return reply().setContent(writing()
                                .grant(request.getInode(), request.getObjects())
                                .content())
                        .build();
            }
            reservations.grant(transaction, session, request.getReservedContent(), request.getObjects());
            return DONE;
        }

        Chores getChores(GetChores request) throws Refusal {
            caller.requireNode();
            return chores.offer(transaction, request.getLimit());
        }

        void finishPurge(FinishPurge request) throws Refusal {
            caller.requireNode();
            chores.finishPurges(transaction, request.getContentsList());
        }

        private PathWalk paths() {
            return new PathWalk(tree, caller);
        }
    }
}
