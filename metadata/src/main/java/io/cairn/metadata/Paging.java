package io.cairn.metadata;

/** The size of a page. Each maximum keeps a page of the largest possible items within one frame. */
final class Paging {
    private Paging() {}

    /** A request for 0, or for too many, gets the maximum. */
    static int limit(int requested, int maximum) {
        return requested <= 0 ? maximum : Math.min(requested, maximum);
    }
}
