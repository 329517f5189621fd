package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.LOCK;
import static io.cairn.metadata.stored.Unit.Grip.PEEK;
import static io.cairn.metadata.stored.Unit.Grip.RESHAPE;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.stored.Unit;

/** An inode of another shard, as it was fetched. */
record Foreign(int shard, Inode inode, Basis basis, long askedAt) {
    /** From the least to the most that it allows. */
    enum Basis {
        COPY,
        PEEKED,
        LOCKED,
        RESHAPING;

        static Basis of(Unit.Grip grip) {
            return switch (grip) {
                case PEEK, UNRECOGNIZED -> PEEKED;
                case LOCK -> LOCKED;
                case RESHAPE -> RESHAPING;
            };
        }
    }

    boolean allows(Unit.Grip grip) {
        return basis.compareTo(Basis.of(grip)) >= 0;
    }
}
