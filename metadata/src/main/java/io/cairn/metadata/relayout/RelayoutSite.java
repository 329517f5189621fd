package io.cairn.metadata.relayout;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.snapshot.Copies;
import io.cairn.metadata.snapshot.References;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.tree.Policies;
import io.cairn.metadata.tree.TreeEditor;

/** What one try at a step of re-layout runs in. */
public record RelayoutSite(
        Transaction transaction,
        SpanningTransaction span,
        Guard guard,
        Policies policies,
        TreeEditor editor,
        References references,
        RelayoutSearch search,
        RelayoutNotes notes,
        Copies copies,
        Ids ids) {
    Tree tree() {
        return new Tree(transaction);
    }
}
