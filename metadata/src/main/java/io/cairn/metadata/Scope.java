package io.cairn.metadata;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Grantor;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Locks;
import io.cairn.metadata.snapshot.References;
import io.cairn.metadata.space.Ledger;
import io.cairn.metadata.space.Quotas;
import io.cairn.metadata.span.Participant;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.trash.Cursors;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.MetadataReply;

/**
 * Gives each subject's class just what it needs of one try at one request.
 *
 * @param transaction the span, under the eye of any snapshot that is being copied
 * @param session that of the request's id, or else its holder; 0 if it has neither
 */
record Scope(
        Books books,
        Transaction transaction,
        SpanningTransaction span,
        Caller caller,
        Issuer issuer,
        long session,
        Guard guard,
        Grantor grantor,
        Changes changes) {
    Scope as(Caller other) {
        return new Scope(books, transaction, span, other, issuer, session, guard, grantor, changes);
    }

    Scope as(Guard other) {
        return new Scope(books, transaction, span, caller, issuer, session, other, grantor, changes);
    }

    Tree tree() {
        return new Tree(transaction);
    }

    Reach reach() {
        return issuer.reach();
    }

    PathWalk paths() {
        return new PathWalk(tree(), reach(), guard);
    }

    TreeEditor editor() {
        return books.editor(transaction, span, guard, changes);
    }

    Ledger ledger() {
        return new Ledger(transaction, span, books.space(), changes.demands());
    }

    Quotas quotas() {
        return new Quotas(ledger(), span, books.space(), changes.demands());
    }

    Restoring restoring() {
        return new Restoring(transaction, span, paths(), reach(), editor());
    }

    TrashScan trashScan() {
        return new TrashScan(
                transaction, span, books.trash(), new Cursors(books.tokens()), paths(), reach(), editor().disposal());
    }

    Reads reads() {
        return new Reads(tree(), reach(), guard);
    }

    FileCreation creation(CreateFile request) {
        return new FileCreation(paths(), caller, request);
    }

    Linking linking() {
        return new Linking(paths(), caller, editor(), () -> books.ids().next(transaction));
    }

    Renaming renaming() {
        return new Renaming(tree(), paths(), caller, editor());
    }

    Removal removal() {
        return new Removal(tree(), paths(), caller, editor());
    }

    AttributeChange attributeChange() {
        return new AttributeChange(paths(), caller, editor());
    }

    Xattrs xattrs() {
        return new Xattrs(tree(), paths(), caller);
    }

    Policies policies() {
        return new Policies(tree(), paths());
    }

    RelayoutSearch relayouts() {
        return new RelayoutSearch(transaction, span, policies(), books.mail(), books.relayoutNotes());
    }

    RelayoutSite relayoutSite() {
        return new RelayoutSite(
                transaction,
                span,
                guard,
                policies(),
                editor(),
                references(),
                relayouts(),
                books.relayoutNotes(),
                books.copies(),
                books.ids());
    }

    Writing writing() {
        return new Writing(tree(), reach(), session, guard, editor(), references());
    }

    References references() {
        return books.chores().references(transaction);
    }

    Truncation truncation() {
        return new Truncation(transaction, guard, editor(), books.chores(), writing());
    }

    Claiming claiming() {
        return new Claiming(transaction, session, guard, grantor, books.cuts(), writing(), recovering());
    }

    Recovering recovering() {
        return new Recovering(transaction, guard, editor(), books.chores());
    }

    Locking locking() {
        return new Locking(reach(), new Locks(transaction, guard, session));
    }

    Inspection inspection() {
        return new Inspection(transaction, span, books.ids());
    }

    Participant participant() {
        return new Participant(span, guard, books.copies().custody(span), books::absorb);
    }

    /** Begins a reply with the inode's attributes. */
    MetadataReply.Builder show(Inode inode) {
        return guard.show(inode).reply();
    }
}
