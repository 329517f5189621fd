package io.cairn.simulator.sharing;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.KeptAnswer;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.RequestId;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.storage.access.Door;
import io.cairn.storage.chain.LoneCopy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** All objects, as chains that never fail would keep them. The simulator of replication shows that real ones do. */
final class SimulatedObjects {
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Stored(int objectLength, byte[] bytes) {}

    final Machine machine;
    long fullUntil;

    private final World world;
    private final Door door;
    private final LoneCopy copy = new LoneCopy();
    private final Map<RequestId, KeptAnswer> answers = new HashMap<>();

    /** Who appended the record that overflowed, by the object that it is to be carried to. */
    private final Map<ObjectName, Long> overflows = new HashMap<>();

    private final Set<ObjectName> purged = new HashSet<>();
    private final Set<Long> writtenAfterPurge = new HashSet<>();

    SimulatedObjects(World world) {
        this.world = world;
        machine = new Machine(world, "disks");
        door = new Door(world.tokens);
    }

    /** Fails the result if not. */
    boolean admits(Identity caller, StorageRequest.Builder request, CompletableFuture<?> result) {
        try {
            door.check(caller, request.build());
            return true;
        } catch (CairnException refusal) {
            world.require(refusal.code() == ErrorCode.STALE_TOKEN, "the disks refused %s: %s", request, refusal);
            world.count(Event.TOKEN_EXPIRED);
            result.completeExceptionally(refusal);
            return false;
        }
    }

    void mutate(Mutation mutation, byte[] payload, CompletableFuture<MutationDone> result) {
        if (world.sabotage == Sabotage.NO_DUPLICATE_FILTER) {
            answers.clear();
        }
        KeptAnswer answer = answers.computeIfAbsent(mutation.getId(), _ -> apply(mutation, payload));
        world.trace("    disks: %s of %d bytes => %s", mutation, payload.length, answer);
        if (answer.getRefusal() == ErrorCode.ERROR_CODE_UNSPECIFIED) {
            result.complete(MutationDone.newBuilder()
                    .setStart(answer.getStart())
                    .setEnd(answer.getEnd())
                    .build());
        } else {
            result.completeExceptionally(new CairnException(answer.getRefusal(), "the disk refused"));
        }
    }

    Stored read(ObjectName object, int offset, int length) {
        world.trace("    disks: read %s at %d for %d, of %d", object, offset, length, copy.length(object));
        return new Stored(copy.length(object), copy.read(object, offset, length));
    }

    /** The contents that take space, but for those that a late writer made anew, which are the sweep's to find. */
    List<Long> contentsLeft() {
        return copy.contents().stream()
                .filter(content -> !writtenAfterPurge.contains(content))
                .toList();
    }

    private KeptAnswer apply(Mutation mutation, byte[] payload) {
        ObjectName object = switch (mutation.getChangeCase()) {
            case APPEND -> mutation.getAppend().getObject();
            case CUT -> mutation.getCut().getObject();
            case COPY -> mutation.getCopy().getObject();
            default -> mutation.getWrite().getObject();
        };
        boolean wasEmpty = copy.length(object) <= 0;
        KeptAnswer answer = copy.mutate(mutation, payload, world.time.now() < fullUntil);
        long client = mutation.getId().getClient();
        if (answer.getEnd() > Math.max(answer.getStart(), World.OBJECT_SIZE)) {
            overflows.put(object.toBuilder().setIndex(object.getIndex() + 1).build(), client);
        }
        if (mutation.getWrite().getIfEmpty() && wasEmpty && copy.length(object) > 0) {
            world.count(Objects.equals(overflows.get(object), client) ? Event.CARRY : Event.CARRY_BY_ANOTHER_APPENDER);
        }
        if (purged.contains(object)) {
            writtenAfterPurge.add(object.getContent());
        }
        purged.addAll(mutation.getDelete().getObjectsList());
        if (mutation.hasCopy()) {
            world.count(Event.OBJECT_COPIED);
        }
        return answer;
    }
}
