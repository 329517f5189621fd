package io.cairn.simulator;

import com.google.protobuf.MessageLite;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.AppendRecords;
import io.cairn.protocol.wire.CutObject;
import io.cairn.protocol.wire.DeleteObjects;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.RequestId;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.WriteObject;
import io.cairn.storage.store.ReadRange;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Sends operations, retries mutations with the same id, and fetches a map only when something fails. */
final class SimulatedClient {
    private static final int MAX_IN_FLIGHT = 2;
    private static final long TIMEOUT = 500 * Timeline.MILLI;

    private final World world;
    private final Timeline time;
    private final TreeSet<Long> unanswered = new TreeSet<>();
    private ClusterMap map = ClusterMap.EMPTY;
    private long id;
    private long sequence;
    private long answeredAt;

    SimulatedClient(World world) {
        this.world = world;
        this.time = world.time;
        this.id = time.random.nextLong();
    }

    boolean isIdle() {
        return unanswered.isEmpty();
    }

    void refreshMap() {
        map = world.map();
    }

    /** Reads from every member in its map, and holds on to that map as long as any of them answers. */
    void readStubbornly() {
        ObjectId object = time.anyOf(world.objects);
        if (time.now() - answeredAt > TIMEOUT) {
            refreshMap();
        }
        chain(object).forEach(disk -> read(object, 0, Operation.CELLS, disk, () -> {}));
    }

    /** Starts some operation, with a mutation only if there is room for one. */
    void act() {
        ObjectId object = time.anyOf(world.objects);
        int from = time.random.nextInt(Operation.CELLS);
        int count = time.random.nextInt(Operation.CELLS - from + 1);
        if (time.chance(0.45) || unanswered.size() >= MAX_IN_FLIGHT) {
            List<Long> chain = chain(object);
            if (chain.isEmpty()) {
                refreshMap();
            } else {
                read(object, time.chance(0.5) ? 0 : from, count, time.anyOf(chain), this::refreshMap);
            }
        } else {
            mutate(object, drawMutation(from, count), _ -> {});
        }
    }

    private Operation drawMutation(int from, int count) {
        long era = Math.max(0, world.era - (time.chance(0.1) ? 2 : 0));
        int kind = time.random.nextInt(20);
        if (kind < 8) {
            Operation.Write write = new Operation.Write(era, from, count, world.nextMark());
            return kind == 0 ? new Operation.Carry(write) : write;
        }
        if (kind < 14) {
            List<String> records = new ArrayList<>();
            for (long left = time.upTo(4); left >= 0; left--) {
                records.add(String.valueOf(world.nextMark()).repeat(1 + time.random.nextInt(Operation.LONGEST_RECORD)));
            }
            return new Operation.Append(era, time.chance(0.2) ? from : 0, records);
        }
        return kind < 18 ? new Operation.Cut(++world.era, from) : new Operation.Delete();
    }

    /** @param onAnswer is told the refusal, or null for success */
    void mutate(ObjectId object, Operation operation, Consumer<ErrorCode> onAnswer) {
        if (isIdle() && time.chance(0.1)) {
            id = time.random.nextLong();
        }
        if (map.epoch() == 0) {
            refreshMap();
        }
        new Change(object, operation, onAnswer).attempt();
    }

    /** Reads once, with no retry. */
    void read(ObjectId object, int from, int count, long disk, Runnable onFailure) {
        long start = world.nextInstant();
        ReadObject read = ReadObject.newBuilder()
                .setObject(name(object))
                .setOffset(from * Operation.CELL)
                .setLength(count * Operation.CELL)
                .build();
        call(object, disk, StorageRequest.newBuilder().setRead(read), new byte[0], (answer, bytes) -> {
            if (answer instanceof ObjectData data) {
                world.count("reads");
                answeredAt = time.now();
                world.history(object).add(seen(read, data, bytes), start, world.nextInstant());
            } else {
                onFailure.run();
            }
        });
    }

    private List<Long> chain(ObjectId object) {
        Group group = map.groupOf(object);
        return group == null
                ? List.of()
                : group.getMembersList().stream()
                        .filter(member -> member.getState() == Member.State.SERVING)
                        .map(Member::getDisk)
                        .toList();
    }

    private void call(
            ObjectId object,
            long disk,
            StorageRequest.Builder request,
            byte[] bytes,
            BiConsumer<MessageLite, byte[]> answers) {
        Group group = map.groupOf(object);
        StorageRequest message = request.setEpoch(map.epoch())
                .setGroup(group.getId())
                .setChainVersion(group.getVersion())
                .build();
        SimulatedNode node = world.node(map.nodeOf(disk).getName());
        BiConsumer<MessageLite, byte[]> back = (answer, payload) ->
                world.network.send(node.name, Network.CLIENTS, () -> answers.accept(answer, payload));
        world.network.send(Network.CLIENTS, node.name, () -> node.deliver(disk, message, bytes, back));
    }

    private static Operation seen(ReadObject read, ObjectData data, byte[] bytes) {
        ReadRange range = ReadRange.covering(read.getOffset(), read.getLength(), Long.MAX_VALUE);
        StringBuilder marks = new StringBuilder();
        for (int at = 0; at < bytes.length; at += Operation.CELL) {
            marks.append(ByteBuffer.wrap(bytes).getChar(at));
        }
        if (!Arrays.equals(bytes, bytesOf(marks.toString()))
                || !Checksums.of(range.offset(), ByteBuffer.wrap(bytes)).equals(data.getChecksums())) {
            throw new AssertionError("a read gave wrong bytes: " + data);
        }
        int from = (int) range.offset() / Operation.CELL;
        return new Operation.Read(
                from,
                from + range.length() / Operation.CELL,
                data.getExists(),
                data.getObjectLength() / Operation.CELL,
                marks.toString());
    }

    private static byte[] bytesOf(String marks) {
        byte[] bytes = new byte[marks.length() * Operation.CELL];
        for (int i = 0; i < marks.length(); i++) {
            int at = i * Operation.CELL;
            Arrays.fill(bytes, at, at + Operation.CELL, (byte) marks.charAt(i));
            bytes[at] = (byte) (marks.charAt(i) >> 8);
        }
        return bytes;
    }

    private static ObjectName name(ObjectId object) {
        return ObjectName.newBuilder().setContent(object.content()).build();
    }

    /** The refusal is null for a success. */
    private record Answer(ErrorCode refusal, int start, int end) {}

    private final class Change {
        private final ObjectId object;
        private final Operation operation;
        private final Consumer<ErrorCode> onAnswer;
        private final RequestId.Builder requestId =
                RequestId.newBuilder().setClient(id).setSequence(++sequence);
        private final Mutation.Builder mutation = Mutation.newBuilder().setFirstEpoch(map.epoch());
        private final long start = world.nextInstant();
        private byte[] bytes = new byte[0];
        private int attempts;
        private Answer firstAnswer;

        Change(ObjectId object, Operation operation, Consumer<ErrorCode> onAnswer) {
            this.object = object;
            this.operation = operation;
            this.onAnswer = onAnswer;
            unanswered.add(sequence);
            switch (operation) {
                case Operation.Write write -> mutation.setWrite(encode(write));
                case Operation.Carry(Operation.Write write) ->
                    mutation.setWrite(encode(write).setIfEmpty(true));
                case Operation.Append append -> mutation.setAppend(encode(append));
                case Operation.Cut(long era, int length) ->
                    mutation.setCut(CutObject.newBuilder()
                            .setObject(name(object))
                            .setEra(era)
                            .setLength(length * Operation.CELL));
                default -> mutation.setDelete(DeleteObjects.newBuilder().addObjects(name(object)));
            }
        }

        private WriteObject.Builder encode(Operation.Write write) {
            bytes = bytesOf(String.valueOf(write.mark()).repeat(write.count()));
            int offset = write.from() * Operation.CELL;
            return WriteObject.newBuilder()
                    .setObject(name(object))
                    .setEra(write.era())
                    .setOffset(offset)
                    .setChecksums(Checksums.of(offset, ByteBuffer.wrap(bytes)));
        }

        private AppendRecords.Builder encode(Operation.Append append) {
            bytes = bytesOf(String.join("", append.records()));
            return AppendRecords.newBuilder()
                    .setObject(name(object))
                    .setEra(append.era())
                    .setObjectSize(Operation.OBJECT_SIZE * Operation.CELL)
                    .setLeastOffset(append.leastOffset() * Operation.CELL)
                    .addAllLengths(append.records().stream()
                            .map(record -> record.length() * Operation.CELL)
                            .toList())
                    .setChecksums(Checksums.of(0, ByteBuffer.wrap(bytes)));
        }

        void attempt() {
            int attempt = ++attempts;
            retry(attempt, TIMEOUT);
            List<Long> chain = chain(object);
            if (!chain.isEmpty()) {
                mutation.setId(requestId.setConfirmedBelow(unanswered.first()));
                StorageRequest.Builder request = StorageRequest.newBuilder().setMutation(mutation);
                call(object, chain.getFirst(), request, bytes, (answer, _) -> {
                    ErrorCode code = answer instanceof Failure failure ? failure.getCode() : null;
                    if (code == ErrorCode.STALE_MAP) {
                        retry(attempt, Timeline.MILLI);
                    } else if (code != ErrorCode.UNAVAILABLE) {
                        settle(
                                answer instanceof MutationDone done
                                        ? new Answer(null, done.getStart(), done.getEnd())
                                        : new Answer(code, 0, 0));
                    }
                });
            }
        }

        private void retry(int attempt, long delay) {
            time.after(delay, () -> {
                if (firstAnswer == null && attempt == attempts) {
                    refreshMap();
                    attempt();
                }
            });
        }

        private void settle(Answer answer) {
            ErrorCode code = answer.refusal();
            if (firstAnswer != null) {
                boolean known = code != ErrorCode.FORGOTTEN && firstAnswer.refusal() != ErrorCode.FORGOTTEN;
                if (known && !answer.equals(firstAnswer)) {
                    throw new AssertionError(operation + " was answered with both " + firstAnswer + " and " + answer);
                }
                return;
            }
            firstAnswer = answer;
            unanswered.remove(requestId.getSequence());
            world.count(code == null ? "mutations" : code.name());
            History history = world.history(object);
            switch (code) {
                case null -> history.add(outcome(answer), start, world.nextInstant());
                case STALE_ERA -> history.add(new Operation.StaleWrite(era()), start, world.nextInstant());
                case FORGOTTEN -> {
                    history.addUncertain(operation, start, world.nextInstant());
                    refreshMap();
                }
                case ENOSPC -> {}
                default -> throw new AssertionError(operation + " was refused with " + code);
            }
            onAnswer.accept(code);
        }

        private long era() {
            return mutation.hasAppend()
                    ? mutation.getAppend().getEra()
                    : mutation.getWrite().getEra();
        }

        private Operation outcome(Answer done) {
            if (!(operation instanceof Operation.Append append)) {
                return operation;
            }
            int taken = done.end() - done.start();
            world.count(
                    taken == bytes.length
                            ? "appends"
                            : taken == 0 ? "appends to closed objects" : "appends taken in part");
            return new Operation.Appended(append, done.start() / Operation.CELL, done.end() / Operation.CELL);
        }
    }
}
