package io.cairn.metadata.state;

import com.google.protobuf.ByteString;

/**
 * Ends a try that needs a part of a snapshot which has not been copied yet. The leader drops the transaction, copies
 * that part and tries again.
 */
public final class Unfilled extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final long directory;
    private final ByteString name;

    /** An empty name stands for the directory's next page. */
    public Unfilled(Place place) {
        super("a snapshot is still being copied", null, false, false);
        this.directory = place.directory();
        this.name = place.name();
    }

    public Place place() {
        return new Place(directory, name);
    }
}
