package io.cairn.storage.chain;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ScrubCursor;
import io.cairn.storage.store.ListedObject;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.RecordChange;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Has each chunk of the groups that a disk serves verified, slowly, so that rot is found while other copies are good. */
final class Scrub {
    /** What a small object counts as, since it costs a seek. */
    private static final int LEAST_COST = 64 << 10;

    private static final int TICKS_TO_SAVE = 30 * Timing.DISK_TICKS_PER_SECOND;
    private static final int TICKS_TO_RETRY_UNMENDED = 2 * Timing.DISK_TICKS_PER_SECOND;

    /** A group is passed over if it stays out of service for this long. */
    private static final int PATIENCE_TICKS = 10 * Timing.DISK_TICKS_PER_SECOND;

    private final Host host;
    private final Map<Long, Replica> replicas;
    private final long restNanos;
    private ScrubCursor cursor;
    private ScrubCursor saved;
    private long startsAt;
    private int credit;
    private int ticksWaited;
    private boolean checking;
    private boolean retrying;

    Scrub(Host host, Map<Long, Replica> replicas, Duration delay, Duration rest) {
        this.host = host;
        this.replicas = replicas;
        this.restNanos = rest.toNanos();
        this.startsAt = host.self.now() + delay.toNanos();
        ByteString record = host.store.get(Records.SCRUB);
        this.cursor = record == null ? ScrubCursor.getDefaultInstance() : Records.parse(ScrubCursor.parser(), record);
        this.saved = cursor;
    }

    /** A chunk each tick on an idle disk, and a chunk each second on one that clients have used in the last second. */
    void tick() {
        boolean idle = host.repairBudget.isQuiet();
        credit = Math.min(0, credit) + (idle ? Chunk.BYTES : Chunk.BYTES / Timing.DISK_TICKS_PER_SECOND);
        proceed();
        if (host.every(TICKS_TO_RETRY_UNMENDED) && !retrying && !host.unmended.isEmpty()) {
            retry(host.unmended.rotate());
        }
        if (host.every(TICKS_TO_SAVE) && !cursor.equals(saved)) {
            saved = cursor;
            host.store.commit(List.of(), List.of(new RecordChange.Put(Records.SCRUB, saved.toByteString())), () -> {});
        }
    }

    private void proceed() {
        while (credit > 0 && !checking && host.self.now() - startsAt >= 0) {
            Mender mender = menderOf(cursor.getGroup());
            if (mender != null) {
                ticksWaited = 0;
                checkNext(mender);
            } else if (cursor.hasObject() && ++ticksWaited < PATIENCE_TICKS) {
                credit = 0;
            } else {
                nextGroup();
            }
        }
    }

    private void checkNext(Mender mender) {
        GroupId group = GroupId.decode(cursor.getGroup());
        ObjectId object = cursor.hasObject() ? Names.id(group, cursor.getObject()) : null;
        ObjectStat stat = object == null ? null : host.store.stat(object);
        if (object == null || stat == null || cursor.getOffset() >= stat.length()) {
            nextObject(group, object);
            return;
        }
        Chunk chunk = Chunk.containing(object, cursor.getOffset());
        credit -= (int) Math.min(Chunk.BYTES, stat.length() - chunk.offset());
        checking = true;
        mender.check(
                chunk,
                () -> {
                    checking = false;
                    cursor = cursor.toBuilder().setOffset(chunk.next().offset()).build();
                    proceed();
                },
                () -> checking = false);
    }

    private void nextObject(GroupId group, @Nullable ObjectId after) {
        credit -= LEAST_COST;
        List<ListedObject> next = host.store.list(group.pool(), group.firstHash(), group.lastHash(), after, 1);
        if (next.isEmpty()) {
            nextGroup();
        } else {
            cursor = cursor.toBuilder()
                    .setObject(Names.key(next.getFirst().id()))
                    .setOffset(0)
                    .build();
        }
    }

    /** Halves have higher ids than their parent, so a split makes a pass miss nothing. */
    private void nextGroup() {
        long done = cursor.getGroup();
        long next = replicas.keySet().stream()
                .filter(group -> group > done)
                .min(Long::compare)
                .orElse(0L);
        cursor = ScrubCursor.newBuilder().setGroup(next).build();
        ticksWaited = 0;
        if (next == 0) {
            startsAt = host.self.now() + restNanos;
            credit = 0;
        }
    }

    private void retry(Chunk chunk) {
        Group holder = host.map.groupOf(chunk.object());
        long group = holder == null ? 0 : holder.getId();
        Mender mender = menderOf(group);
        if (mender != null) {
            retrying = true;
            mender.check(chunk, () -> retrying = false, () -> retrying = false);
        } else if (!replicas.containsKey(group)) {
            host.unmended.remove(chunk);
        }
    }

    private @Nullable Mender menderOf(long group) {
        Replica replica = replicas.get(group);
        return replica == null ? null : replica.part().mender();
    }
}
