package io.cairn.metadata;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.wire.AbandonContent;
import io.cairn.protocol.wire.Chores;
import io.cairn.protocol.wire.CloseSession;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.FinishPurge;
import io.cairn.protocol.wire.GetChores;
import io.cairn.protocol.wire.GrantObjects;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.RenewSession;
import io.cairn.protocol.wire.ReserveContent;

/** Gives each operation just what it needs of one request's transaction, caller and session. */
final class Scope {
    private final Books books;
    private final Transaction transaction;
    private final Caller caller;
    private final long session;
    private final Tree tree;
    private final Changes changes;

    Scope(Books books, Transaction transaction, Caller caller, long session, Changes changes) {
        this.books = books;
        this.transaction = transaction;
        this.caller = caller;
        this.session = session;
        this.tree = new Tree(transaction);
        this.changes = changes;
    }

    Caller caller() {
        return caller;
    }

    TreeEditor editor() {
        return books.editor(transaction, changes);
    }

    Reads reads() {
        return new Reads(tree, caller);
    }

    FileCreation creation(CreateFile request) {
        return new FileCreation(paths(), caller, request);
    }

    Linking linking() {
        return new Linking(paths(), caller, editor(), () -> books.ids().next(transaction));
    }

    Renaming renaming() {
        return new Renaming(tree, paths(), caller, editor());
    }

    Removal removal() {
        return new Removal(paths(), caller, editor());
    }

    AttributeChange attributeChange() {
        return new AttributeChange(paths(), caller, editor());
    }

    Xattrs xattrs() {
        return new Xattrs(tree, paths(), caller);
    }

    Policies policies() {
        return new Policies(tree, paths());
    }

    Writing writing() {
        return new Writing(tree, caller, editor());
    }

    Truncation truncation() {
        return new Truncation(transaction, caller, editor(), books.chores());
    }

    Inspection inspection() {
        return new Inspection(transaction, caller, books.ids());
    }

    Inode create(CreateFile request) throws Refusal {
        FileCreation.ContentSource source = request.hasContent()
                ? _ -> books.reservations().attach(transaction, session, request.getContent())
                : directory ->
                        Contents.empty(books.ids().next(transaction), policies().layoutIn(directory));
        return creation(request).create(editor(), source);
    }

    Range reserve(ReserveContent request) throws Refusal {
        return books.reservations().reserve(transaction, session, request);
    }

    void abandon(AbandonContent request) throws Refusal {
        books.reservations().abandon(transaction, session, request.getContent());
    }

    MetadataReply.Builder grant(GrantObjects request) throws Refusal {
        MetadataReply.Builder reply = MetadataReply.newBuilder();
        if (request.hasInode()) {
            return reply.setContent(
                    writing().grant(request.getInode(), request.getObjects()).content());
        }
        books.reservations().grant(transaction, session, request.getReservedContent(), request.getObjects());
        return reply;
    }

    long openSession() throws Refusal {
        return books.sessions().open(transaction, caller);
    }

    void renewSession(RenewSession request) throws Refusal {
        books.sessions().renew(transaction, request.getSession(), caller);
    }

    void closeSession(CloseSession request) throws Refusal {
        books.sessions().close(transaction, request, caller);
    }

    Chores getChores(GetChores request) throws Refusal {
        caller.requireNode();
        return books.chores().offer(transaction, request.getLimit());
    }

    void finishPurge(FinishPurge request) throws Refusal {
        caller.requireNode();
        books.chores().finishPurges(transaction, request.getContentsList());
    }

    private PathWalk paths() {
        return new PathWalk(tree, caller);
    }
}
