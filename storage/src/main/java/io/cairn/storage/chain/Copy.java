package io.cairn.storage.chain;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ClientState;
import io.cairn.protocol.wire.Effect;
import io.cairn.protocol.wire.Forward;
import io.cairn.protocol.wire.LogEntry;
import io.cairn.protocol.wire.LogPosition;
import io.cairn.protocol.wire.ReplicaState;
import io.cairn.storage.store.KeyRange;
import io.cairn.storage.store.ListedObject;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.RecordChange;
import io.cairn.storage.store.Stamp;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One disk's copy of a group: its objects, its clients' answers, a ring of recent log entries, and where it stands.
 * Every commit saves the last together with the rest.
 */
final class Copy {
    /** Reads come to the head first, so only there is new bulk data worth its room in the page cache. */
    enum Place {
        HEAD,
        BACKUP
    }

    final GroupId id;
    final long group;
    private final Host host;

    // These mean what ReplicaState says, except that the horizon of an exact copy is its position.
    LogPosition position;
    LogPosition horizon;
    boolean partial;
    long committed;
    long adoptedVersion;
    long forgottenEpoch;

    private long savedCommitted;

    Copy(Host host, long group) {
        this.host = host;
        this.group = group;
        this.id = GroupId.decode(group);
        ByteString saved = host.store.get(Records.state(group));
        ReplicaState state =
                saved == null ? ReplicaState.getDefaultInstance() : Records.parse(ReplicaState.parser(), saved);
        position = state.getPosition();
        horizon = state.hasHorizon() ? state.getHorizon() : position;
        partial = state.getPartial();
        committed = state.getCommitted();
        savedCommitted = committed;
        adoptedVersion = state.getAdoptedVersion();
        forgottenEpoch = state.getForgottenEpoch();
    }

    long sequence() {
        return position.getSequence();
    }

    /** Whether the copy is just what the mutations up to its position have made. */
    boolean isExact() {
        return !partial && horizon.equals(position);
    }

    boolean hasUnsavedCommitted() {
        return committed != savedCommitted;
    }

    /** Null if the log does not reach back this far. */
    @Nullable
    LogEntry entry(long sequence) {
        ByteString saved = sequence > sequence() ? null : host.store.get(slot(sequence));
        LogEntry entry = saved == null ? null : Records.parse(LogEntry.parser(), saved);
        return entry != null && entry.getPosition().getSequence() == sequence ? entry : null;
    }

    /** Whether this copy went through a position, and its log has all that came after. */
    boolean passed(LogPosition earlier) {
        if (earlier.equals(position)) {
            return true;
        }
        LogEntry next = entry(earlier.getSequence() + 1);
        return next != null && next.getPreviousVersion() == earlier.getVersion();
    }

    ClientState client(long client) {
        ByteString saved = host.store.get(Records.client(group, client));
        return saved == null
                ? ClientState.newBuilder().setClient(client).build()
                : Records.parse(ClientState.parser(), saved);
    }

    /** One page. A page that is not full is the last. */
    List<ClientState> clients(@Nullable Long after) {
        KeyRange all = Records.clients(group);
        return host
                .store
                .scan(after == null ? all : all.after(Records.client(group, after)), host.sizes.pageEntries())
                .stream()
                .map(record -> Records.parse(ClientState.parser(), record.value()))
                .toList();
    }

    /** One page. A page that is not full is the last. */
    List<ListedObject> objects(@Nullable ObjectId after) {
        return host.store.list(id.pool(), id.firstHash(), id.lastHash(), after, host.sizes.pageEntries());
    }

    /** Applies the next mutation of the chain. The caller keeps the payload. */
    void apply(Forward forward, ByteBuf payload, Place place, Runnable onDurable) {
        LogEntry entry = forward.getEntry();
        List<ObjectChange> changes = new ArrayList<>(entry.getEffectsCount());
        for (Effect effect : entry.getEffectsList()) {
            Stamp stamp = Names.stamp(effect.getEra(), entry.getPosition());
            changes.add(
                    effect.hasCopyFrom()
                            ? localCopy(effect, stamp)
                            : change(effect, effect.getOffset(), payload, forward.getChecksums(), stamp, place));
        }
        horizon = entry.getPosition();
        commit(changes, List.of(entry), forward.getClientsList(), onDurable);
    }

    /** The change that an effect makes, given the bytes for a write and where they go. */
    ObjectChange change(Effect effect, long offset, ByteBuf bytes, ByteString checksums, Stamp stamp, Place place) {
        ObjectId object = Names.id(id, effect.getObject());
        return switch (effect.getKind()) {
            case WRITE -> new ObjectChange.Write(object, offset, bytes, checksums, stamp, place == Place.HEAD);
            case TRUNCATE -> new ObjectChange.Truncate(object, effect.getOffset(), stamp);
            case DELETE -> new ObjectChange.Delete(object);
            case UNRECOGNIZED -> throw new IllegalStateException("a peer runs a newer Cairn: " + effect);
        };
    }

    /** Makes the changes, logs the entries and moves to the last one's position, all or nothing. */
    void commit(List<ObjectChange> changes, List<LogEntry> entries, List<ClientState> clients, Runnable onDurable) {
        List<RecordChange> records = new ArrayList<>(entries.size() + clients.size() + 1);
        for (LogEntry entry : entries) {
            position = entry.getPosition();
            forgottenEpoch = entry.getForgottenEpoch();
            records.add(new RecordChange.Put(slot(sequence()), entry.toByteString()));
        }
        for (ClientState client : clients) {
            ByteString key = Records.client(group, client.getClient());
            records.add(
                    client.getAnswersCount() == 0
                            ? new RecordChange.Delete(key)
                            : new RecordChange.Put(key, client.toByteString()));
        }
        records.add(stateRecord());
        write(changes, records, onDurable);
    }

    void save(Runnable onDurable) {
        write(List.of(), List.of(stateRecord()), onDurable);
    }

    /** Drops all but the objects, and marks those as not to be relied on. */
    void forgetHistory(Runnable onDurable) {
        position = LogPosition.getDefaultInstance();
        horizon = position;
        partial = true;
        committed = 0;
        forgottenEpoch = 0;
        List<RecordChange> records = List.of(
                new RecordChange.DeleteRange(Records.log(group)),
                new RecordChange.DeleteRange(Records.clients(group)),
                stateRecord());
        write(List.of(), records, onDurable);
    }

    /** Drops the last record, once history and objects are gone. What is left is an exact copy of an empty group. */
    void vanish(Runnable onDurable) {
        partial = false;
        adoptedVersion = 0;
        write(List.of(), List.of(new RecordChange.Delete(Records.state(group))), onDurable);
    }

    /** Only an exact copy of the group can do this. One that catches up fetches the bytes, as for any write. */
    private ObjectChange localCopy(Effect effect, Stamp stamp) {
        ObjectId object = Names.id(id, effect.getObject());
        return new ObjectChange.Copy(
                object, object.inGeneration(effect.getCopyFrom()), effect.getOffset(), effect.getLength(), stamp);
    }

    private void write(List<ObjectChange> changes, List<RecordChange> records, Runnable onDurable) {
        savedCommitted = committed;
        host.odometer.move();
        host.store.commit(changes, records, onDurable);
    }

    private RecordChange stateRecord() {
        return new RecordChange.Put(Records.state(group), state().toByteString());
    }

    ReplicaState state() {
        ReplicaState.Builder state = ReplicaState.newBuilder()
                .setPosition(position)
                .setPartial(partial)
                .setCommitted(committed)
                .setAdoptedVersion(adoptedVersion)
                .setForgottenEpoch(forgottenEpoch);
        if (!horizon.equals(position)) {
            state.setHorizon(horizon);
        }
        return state.build();
    }

    private ByteString slot(long sequence) {
        return Records.logSlot(group, sequence, host.sizes);
    }
}
