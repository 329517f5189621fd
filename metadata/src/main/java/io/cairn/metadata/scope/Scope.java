package io.cairn.metadata.scope;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.access.Reach;
import io.cairn.metadata.capability.Grantor;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Locks;
import io.cairn.metadata.relayout.RelayoutSearch;
import io.cairn.metadata.relayout.RelayoutSite;
import io.cairn.metadata.session.Issuer;
import io.cairn.metadata.snapshot.References;
import io.cairn.metadata.space.Ledger;
import io.cairn.metadata.space.Quotas;
import io.cairn.metadata.span.Participant;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.trash.Cursors;
import io.cairn.metadata.tree.AttributeChange;
import io.cairn.metadata.tree.Changes;
import io.cairn.metadata.tree.FileCreation;
import io.cairn.metadata.tree.Inspection;
import io.cairn.metadata.tree.Linking;
import io.cairn.metadata.tree.Policies;
import io.cairn.metadata.tree.Reads;
import io.cairn.metadata.tree.Removal;
import io.cairn.metadata.tree.Renaming;
import io.cairn.metadata.tree.Restoring;
import io.cairn.metadata.tree.TrashScan;
import io.cairn.metadata.tree.TreeEditor;
import io.cairn.metadata.tree.Xattrs;
import io.cairn.metadata.write.Claiming;
import io.cairn.metadata.write.Locking;
import io.cairn.metadata.write.Recovering;
import io.cairn.metadata.write.Truncation;
import io.cairn.metadata.write.Writing;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.MetadataReply;

/**
 * Gives each subject's class just what it needs of one try at one request.
 *
 * @param transaction the span, under the eye of any snapshot that is being copied
 * @param session that of the request's id, or else its holder; 0 if it has neither
 */
public record Scope(
        Books books,
        Transaction transaction,
        SpanningTransaction span,
        Caller caller,
        Issuer issuer,
        long session,
        Guard guard,
        Grantor grantor,
        Changes changes) {
    public Scope as(Caller other) {
        return new Scope(books, transaction, span, other, issuer, session, guard, grantor, changes);
    }

    public Scope as(Guard other) {
        return new Scope(books, transaction, span, caller, issuer, session, other, grantor, changes);
    }

    public Tree tree() {
        return new Tree(transaction);
    }

    public Reach reach() {
        return issuer.reach();
    }

    public PathWalk paths() {
        return new PathWalk(tree(), reach(), guard);
    }

    public TreeEditor editor() {
        return books.editor(transaction, span, guard, changes);
    }

    public Ledger ledger() {
        return new Ledger(transaction, span, books.space(), changes.demands());
    }

    public Quotas quotas() {
        return new Quotas(ledger(), span, books.space(), changes.demands());
    }

    public Restoring restoring() {
        return new Restoring(transaction, span, paths(), reach(), editor());
    }

    public TrashScan trashScan() {
        return new TrashScan(
                transaction, span, books.trash(), new Cursors(books.tokens()), paths(), reach(), editor().disposal());
    }

    public Reads reads() {
        return new Reads(tree(), reach(), guard);
    }

    public FileCreation creation(CreateFile request) {
        return new FileCreation(paths(), caller, request);
    }

    public Linking linking() {
        return new Linking(paths(), caller, editor(), () -> books.ids().next(transaction));
    }

    public Renaming renaming() {
        return new Renaming(tree(), paths(), caller, editor());
    }

    public Removal removal() {
        return new Removal(tree(), paths(), caller, editor());
    }

    public AttributeChange attributeChange() {
        return new AttributeChange(paths(), caller, editor());
    }

    public Xattrs xattrs() {
        return new Xattrs(tree(), paths(), caller);
    }

    public Policies policies() {
        return new Policies(tree(), paths());
    }

    public RelayoutSearch relayouts() {
        return new RelayoutSearch(transaction, span, policies(), books.mail(), books.relayoutNotes());
    }

    public RelayoutSite relayoutSite() {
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

    public Writing writing() {
        return new Writing(tree(), reach(), session, guard, editor(), references());
    }

    public References references() {
        return books.chores().references(transaction);
    }

    public Truncation truncation() {
        return new Truncation(transaction, guard, editor(), books.chores(), writing());
    }

    public Claiming claiming() {
        return new Claiming(transaction, session, guard, grantor, books.cuts(), writing(), recovering());
    }

    public Recovering recovering() {
        return new Recovering(transaction, guard, editor(), books.chores());
    }

    public Locking locking() {
        return new Locking(reach(), new Locks(transaction, guard, session));
    }

    public Inspection inspection() {
        return new Inspection(transaction, span, books.ids());
    }

    public Participant participant() {
        return new Participant(span, guard, books.copies().custody(span), books::absorb);
    }

    /** Begins a reply with the inode's attributes. */
    public MetadataReply.Builder show(Inode inode) {
        return guard.show(inode).reply();
    }
}
