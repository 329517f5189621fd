package io.cairn.storage.store.disk;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.KeyRange;
import io.cairn.storage.store.ListedObject;
import io.cairn.storage.store.MemoryObjectStore;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.RecordChange;
import io.cairn.storage.store.Stamp;
import io.cairn.storage.store.StoreDriver;
import io.cairn.storage.store.TestLoop;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;

/** Makes the same random commits to a store and to the in-memory model. Repeat a run with {@code -Dseed=}. */
final class Workload {
    private static final KeyRange ALL = KeyRange.withPrefix(ByteString.EMPTY);
    private static final ByteString COMMIT_COUNT = ByteString.copyFromUtf8("commits");
    private static final int MAX_OFFSET = 1 << 20;

    final SplittableRandom random;
    private MemoryObjectStore model = new MemoryObjectStore(new UUID(0, 0));
    private long commits;
    private long acknowledged;

    Workload() {
        long seed = Long.getLong("seed", 1);
        System.out.println("seed " + seed);
        random = new SplittableRandom(seed);
    }

    StoreDriver model() {
        return new StoreDriver(model, new TestLoop());
    }

    long unacknowledged() {
        return commits - acknowledged;
    }

    void commitTo(ObjectStore store) {
        long number = ++commits;
        List<ObjectChange> changes =
                Stream.generate(this::objectChange).limit(random.nextInt(3)).toList();
        List<RecordChange> records = new ArrayList<>(
                Stream.generate(this::recordChange).limit(random.nextInt(3)).toList());
        records.add(new RecordChange.Put(COMMIT_COUNT, ByteString.copyFromUtf8(Long.toString(number))));
        model.commit(changes, records, () -> {});
        store.commit(changes, records, () -> {
            assertThat(number).isEqualTo(++acknowledged);
            model.sync(1);
        });
    }

    /** Checks that a restarted store holds a prefix of the commits, with all acknowledged ones, and goes on from it. */
    void resumeOn(StoreDriver restarted) {
        ByteString count = restarted.store().get(COMMIT_COUNT);
        long kept = count == null ? 0 : Long.parseLong(count.toStringUtf8());
        assertThat(kept).isBetween(acknowledged, commits);
        model = model.crash((int) (kept - acknowledged));
        commits = kept;
        acknowledged = kept;
        assertMatches(restarted);
    }

    void assertMatches(StoreDriver actual) {
        List<ListedObject> objects = model.list(1, 0, -1, null, 1000);
        assertThat(actual.store().list(1, 0, -1, null, 1000)).isEqualTo(objects);
        assertThat(actual.store().scan(ALL, 1000)).isEqualTo(model.scan(ALL, 1000));
        assertThat(actual.store().usedBytes()).isEqualTo(model.usedBytes());
        assertThat(actual.store().usedBytesByPool()).isEqualTo(model.usedBytesByPool());
        for (ListedObject object : objects) {
            assertThat(actual.read(object.id(), 0, 2 * MAX_OFFSET))
                    .isEqualTo(model().read(object.id(), 0, 2 * MAX_OFFSET));
        }
    }

    ObjectId object() {
        return StoreDriver.object(random.nextInt(12));
    }

    ByteString key() {
        byte[] key = new byte[random.nextInt(4)];
        for (int i = 0; i < key.length; i++) {
            key[i] = (byte) random.nextInt(-2, 2);
        }
        return ByteString.copyFrom(key);
    }

    /** Half of the objects stay small enough to be packed. */
    int size(ObjectId object) {
        int[] limits = {10, 5000, 20_000, object.content() % 2 == 0 ? 30_000 : 500_000};
        int size = random.nextInt(limits[Math.min(3, random.nextInt(5))]);
        return random.nextInt(3) == 0 ? size - size % Checksums.BLOCK_SIZE : size;
    }

    private ObjectChange objectChange() {
        ObjectId object = object();
        ObjectStat stat = model.stat(object);
        long length = stat == null ? 0 : stat.length();
        long offset = switch (random.nextInt(5)) {
                    case 0 -> size(object);
                    case 1 -> random.nextLong(length + 1);
                    case 2 -> length + size(object);
                    default -> length;
                }
                % MAX_OFFSET;
        Stamp stamp = new Stamp(random.nextLong(), random.nextLong(), commits);
        return switch (random.nextInt(10)) {
            case 0 -> new ObjectChange.Delete(object);
            case 1, 2 -> new ObjectChange.Truncate(object, offset, stamp);
            default -> {
                ByteBuf data = Unpooled.wrappedBuffer(
                        StoreDriver.randomBytes(size(object), random.nextLong()),
                        StoreDriver.randomBytes(random.nextInt(2) * size(object) / 8, random.nextLong()));
                yield new ObjectChange.Write(object, offset, data, Checksums.of(offset, data), stamp);
            }
        };
    }

    private RecordChange recordChange() {
        return switch (random.nextInt(20)) {
            case 0 -> new RecordChange.DeleteRange(KeyRange.withPrefix(key()));
            case 1, 2, 3, 4 -> new RecordChange.Delete(key());
            default -> new RecordChange.Put(key(), key());
        };
    }
}
