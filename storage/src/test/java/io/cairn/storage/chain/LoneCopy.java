package io.cairn.storage.chain;

import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Effect;
import io.cairn.protocol.wire.KeptAnswer;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.storage.store.MemoryObjectStore;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.ReadResult;
import io.cairn.storage.store.Stamp;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.UUID;

/** Objects that change by the rules of a chain's head, with no chain, for simulations of what lies above. */
public final class LoneCopy {
    private static final GroupId GROUP = new GroupId(0, 0, 0);

    private final MemoryObjectStore store = new MemoryObjectStore(new UUID(0, 0));

    /** Gives the answer, which the caller keeps for retries. */
    public KeptAnswer mutate(Mutation mutation, byte[] payload, boolean diskIsFull) {
        Decision decision = Decision.of(mutation, payload.length, GROUP, store);
        if (diskIsFull && decision.storedBytes() > 0) {
            return Decision.NO_SPACE.answer();
        }
        store.commit(
                decision.effects().stream()
                        .map(effect -> change(effect, payload))
                        .toList(),
                List.of(),
                () -> {});
        return decision.answer();
    }

    /** -1 if there is no such object. */
    public int length(ObjectName object) {
        ObjectStat stat = store.stat(Names.id(GROUP, object));
        return stat == null ? -1 : (int) stat.length();
    }

    /** As much of the range as the object has. */
    public byte[] read(ObjectName object, int offset, int length) {
        byte[] bytes = new byte[Math.clamp(length(object) - offset, 0, length)];
        store.readStored(Names.id(GROUP, object), offset, bytes.length, result -> {
            if (bytes.length > 0 && result instanceof ReadResult.Found<ByteBuf> found) {
                found.data().getBytes((int) (offset - found.offset()), bytes);
            }
        });
        return bytes;
    }

    /** The ids of the contents that have any object. */
    public List<Long> contents() {
        return store.list(GROUP.pool(), 0, -1, null, Integer.MAX_VALUE).stream()
                .map(listed -> listed.id().content())
                .distinct()
                .toList();
    }

    private static ObjectChange change(Effect effect, byte[] payload) {
        ObjectId object = Names.id(GROUP, effect.getObject());
        Stamp stamp = new Stamp(effect.getEra(), 0, 0);
        if (effect.hasCopyFrom()) {
            return new ObjectChange.Copy(
                    object, object.inGeneration(effect.getCopyFrom()), effect.getOffset(), effect.getLength(), stamp);
        }
        ByteBuf data = Unpooled.wrappedBuffer(payload, 0, effect.getLength());
        return switch (effect.getKind()) {
            case WRITE ->
                new ObjectChange.Write(object, effect.getOffset(), data, Checksums.of(effect.getOffset(), data), stamp);
            case TRUNCATE -> new ObjectChange.Truncate(object, effect.getOffset(), stamp);
            default -> new ObjectChange.Delete(object);
        };
    }
}
