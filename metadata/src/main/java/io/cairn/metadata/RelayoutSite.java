package io.cairn.metadata;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.snapshot.Copies;
import io.cairn.metadata.snapshot.References;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Tree;

/** What one try at a step of re-layout runs in. */
record RelayoutSite(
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
