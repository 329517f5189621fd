package io.cairn.metadata.space;

/** Ends a try that needs exact totals. The leader has all directories report, and decides the request again. */
public final class Unsettled extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unsettled() {
        super(null, null, false, false);
    }
}
