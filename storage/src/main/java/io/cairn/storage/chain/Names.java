package io.cairn.storage.chain;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.LogPosition;
import io.cairn.protocol.wire.ObjectKey;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.Piece;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.Stamp;
import java.util.Comparator;

/** Converts between the store's names for objects and mutations and those on the wire. */
final class Names {
    /** The order in which a store lists the objects of a pool. */
    static final Comparator<ObjectId> ORDER = Comparator.comparing(ObjectId::hash, Long::compareUnsigned)
            .thenComparing(ObjectId::content, Long::compareUnsigned)
            .thenComparing(ObjectId::index, Long::compareUnsigned)
            .thenComparing(ObjectId::generation, Long::compareUnsigned);

    /** The stamp of an object whose bytes may be from several moments. It equals that of no mutation. */
    static final Stamp UNSETTLED = new Stamp(0, 0, 0);

    private Names() {}

    static ObjectId id(GroupId group, ObjectName name) {
        return new ObjectId(group.pool(), name.getContent(), name.getIndex(), name.getGeneration());
    }

    static ObjectId id(GroupId group, ObjectKey key) {
        return new ObjectId(group.pool(), key.getContent(), key.getIndex(), key.getGeneration());
    }

    static ObjectKey key(ObjectId id) {
        return ObjectKey.newBuilder()
                .setContent(id.content())
                .setIndex(id.index())
                .setGeneration(id.generation())
                .build();
    }

    static boolean same(ObjectKey key, ObjectName name) {
        return key.getContent() == name.getContent()
                && key.getIndex() == name.getIndex()
                && key.getGeneration() == name.getGeneration();
    }

    static LogPosition position(long version, long sequence) {
        return LogPosition.newBuilder()
                .setVersion(version)
                .setSequence(sequence)
                .build();
    }

    static Stamp stamp(long era, LogPosition position) {
        return new Stamp(era, position.getVersion(), position.getSequence());
    }

    static Stamp stamp(Piece piece) {
        return stamp(piece.getEra(), piece.getChangedAt());
    }

    static Piece.Builder piece(ObjectId id, ObjectStat stat) {
        return Piece.newBuilder()
                .setObject(key(id))
                .setExists(true)
                .setObjectLength((int) stat.length())
                .setEra(stat.stamp().era())
                .setChangedAt(position(stat.stamp().chainVersion(), stat.stamp().sequence()));
    }
}
