package io.cairn.storage.store;

import static io.cairn.storage.store.StoreDriver.STAMP;
import static io.cairn.storage.store.StoreDriver.object;
import static io.cairn.storage.store.StoreDriver.randomBytes;
import static io.cairn.storage.store.StoreDriver.truncate;
import static io.cairn.storage.store.StoreDriver.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every {@link ObjectStore} must do. */
public abstract class ObjectStoreContract {
    protected static final ObjectId A = object(1);
    protected static final ObjectId B = object(2);

    protected final TestLoop loop = new TestLoop();
    protected ObjectStore store;
    protected StoreDriver driver;

    /** Opens the same disk each time. */
    protected abstract ObjectStore open() throws IOException;

    /** Damages a byte of the only object, while the store is closed. */
    protected abstract void corrupt(ObjectId object, long offset) throws IOException;

    @BeforeEach
    protected final void openStore() throws IOException {
        store = open();
        driver = new StoreDriver(store, loop);
    }

    @AfterEach
    protected final void closeStore() {
        store.close();
    }

    protected final void reopen() throws IOException {
        closeStore();
        openStore();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4096, 4097, 128 << 10, (128 << 10) + 1, 17 << 20})
    void anObjectReadsBackBeforeItIsDurableAndAfterReopening(int length) throws IOException {
        byte[] bytes = randomBytes(length, 1);
        UUID diskId = store.diskId();

        store.commit(List.of(write(A, 0, bytes)), List.of(), () -> {});
        assertThat(ByteBuffer.wrap(driver.contentOf(A))).isEqualTo(ByteBuffer.wrap(bytes));

        reopen();
        assertThat(ByteBuffer.wrap(driver.contentOf(A))).isEqualTo(ByteBuffer.wrap(bytes));
        assertThat(store.stat(A)).isEqualTo(new ObjectStat(length, STAMP));
        assertThat(store.diskId()).isEqualTo(diskId);
    }

    @Test
    void callbacksRunLaterAndInOrder() {
        List<Integer> answered = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            int number = i;
            byte[] bytes = new byte[i % 3 == 0 ? 200_000 : 10];
            store.commit(
                    i % 3 == 1 ? List.of() : List.of(write(object(i), 0, bytes)),
                    List.of(),
                    () -> answered.add(number));
        }
        assertThat(answered).isEmpty();

        driver.sync();
        assertThat(answered).isEqualTo(IntStream.range(0, 30).boxed().toList());
    }

    @Test
    void theCallerKeepsItsBuffer() {
        byte[] bytes = randomBytes(5000, 1);
        ObjectChange.Write write = (ObjectChange.Write) write(A, 0, bytes);
        store.commit(List.of(write), List.of(), () -> {});
        assertThat(write.data().readableBytes()).isEqualTo(5000);
        assertThat(write.data().release()).isTrue();
        Arrays.fill(bytes, (byte) 0);

        driver.sync();
        assertThat(driver.contentOf(A)).isEqualTo(randomBytes(5000, 1));
    }

    @Test
    void aReadIsWidenedToBlocksAndCutAtTheEnd() {
        byte[] bytes = randomBytes(10_000, 1);
        driver.commit(write(A, 0, bytes));
        ObjectStat stat = store.stat(A);

        assertThat(driver.read(A, 5000, 1)).isEqualTo(found(stat, 4096, Arrays.copyOfRange(bytes, 4096, 8192)));
        assertThat(driver.read(A, 9000, 9000)).isEqualTo(found(stat, 8192, Arrays.copyOfRange(bytes, 8192, 10_000)));
        assertThat(driver.read(A, 20_000, 1)).isEqualTo(found(stat, 16_384, new byte[0]));
        assertThat(driver.readVerified(A, 5000, 0)).isEqualTo(found(stat, 4096, new byte[0]));
        assertThat(driver.read(B, 0, 1)).isInstanceOf(ReadResult.Absent.class);
    }

    @Test
    void holesReadAsZerosAndTakeNoSpace() {
        long last = ObjectStore.MAX_OBJECT_LENGTH - 1;
        driver.commit(write(A, last, new byte[] {7}), truncate(B, 5000));
        byte[] end = new byte[8192];
        end[8191] = 7;

        assertThat(driver.read(A, last - 5000, 6000)).isEqualTo(found(store.stat(A), last - 8191, end));
        assertThat(driver.contentOf(B)).isEqualTo(new byte[5000]);
        assertThat(store.usedBytes()).isEqualTo(4096);
    }

    @ParameterizedTest
    @ValueSource(ints = {20_000, 1 << 20})
    void truncatedBytesNeverReappear(int length) throws IOException {
        driver.commit(write(A, 0, randomBytes(length, 1)));
        reopen();
        driver.commit(truncate(A, 5000), truncate(A, 6000), write(A, length, new byte[1]));

        byte[] expected = Arrays.copyOf(Arrays.copyOf(randomBytes(length, 1), 5000), length + 1);
        assertThat(driver.contentOf(A)).isEqualTo(expected);
        reopen();
        assertThat(driver.contentOf(A)).isEqualTo(expected);
    }

    @Test
    void anEmptyWriteOnlySetsTheStamp() {
        Stamp later = new Stamp(9, 9, 9);
        driver.commit(
                write(A, 0, new byte[10]),
                new ObjectChange.Write(A, 99, Unpooled.EMPTY_BUFFER, ByteString.EMPTY, later));

        assertThat(store.stat(A)).isEqualTo(new ObjectStat(10, later));
    }

    @Test
    void changesInOneCommitSeeEachOther() {
        store.commit(
                List.of(write(A, 0, new byte[] {1, 2, 3}), new ObjectChange.Delete(A), write(A, 1, new byte[] {4})),
                List.of(put("a", "1"), new RecordChange.DeleteRange(prefix("")), put("b", "2")),
                () -> {});

        assertThat(driver.contentOf(A)).containsExactly(0, 4);
        assertThat(keys(prefix(""), 9)).containsExactly("b");
    }

    @Test
    void rotStaysKnownUntilItsWholeBlockIsReplaced() throws IOException {
        driver.commit(write(A, 0, randomBytes(6000, 1)));
        closeStore();
        corrupt(A, 4100);
        openStore();
        assertThat(driver.readVerified(A, 0, 4096)).isInstanceOf(ReadResult.Found.class);

        for (ObjectChange partial : List.of(
                write(A, 5000, new byte[9]),
                write(A, 6000, new byte[9]),
                truncate(A, 5000),
                write(A, 200_000, new byte[9]))) {
            driver.commit(partial);
            assertThat(driver.readVerified(A, 4096, 1)).isEqualTo(new ReadResult.Damaged<>(store.stat(A)));
        }

        driver.commit(write(A, 4096, new byte[4096]));
        assertThat(driver.contentOf(A)).hasSize(200_009);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCopyKeepsHolesAndEndsWhereItIsTold(boolean checkpointed) throws IOException {
        driver.commit(
                write(A, 0, randomBytes(300_000, 1)),
                write(A, 9, randomBytes(9, 2)),
                write(A, 409_600, randomBytes(9000, 3)));
        if (checkpointed) {
            reopen();
        }
        long used = store.usedBytes();

        driver.commit(new ObjectChange.Copy(B, A, 0, 8192, STAMP), new ObjectChange.Copy(B, A, 8192, 410_000, STAMP));
        byte[] expected = Arrays.copyOf(driver.contentOf(A), 418_192);
        driver.commit(new ObjectChange.Delete(A));
        reopen();

        assertThat(ByteBuffer.wrap(driver.contentOf(B))).isEqualTo(ByteBuffer.wrap(expected));
        assertThat(driver.readVerified(B, 0, 1 << 20)).isInstanceOf(ReadResult.Found.class);
        assertThat(store.usedBytes()).isEqualTo(used);
    }

    @Test
    void aCopyGoesOnFromABlockThatItHasInPart() throws IOException {
        driver.commit(write(A, 0, randomBytes(300_000, 1)));
        driver.commit(new ObjectChange.Copy(B, A, 0, 5000, STAMP));

        driver.commit(new ObjectChange.Copy(B, A, 4096, 300_000 - 4096, STAMP));

        assertThat(ByteBuffer.wrap(driver.contentOf(B))).isEqualTo(ByteBuffer.wrap(driver.contentOf(A)));
        assertThat(driver.readVerified(B, 0, 1 << 20)).isInstanceOf(ReadResult.Found.class);
    }

    @Test
    void aCopyOfDamageIsDamaged() throws IOException {
        driver.commit(write(A, 0, randomBytes(10_000, 1)));
        closeStore();
        corrupt(A, 4100);
        openStore();

        driver.commit(new ObjectChange.Copy(B, A, 0, 5000, STAMP));

        assertThat(driver.readVerified(B, 0, 4096)).isInstanceOf(ReadResult.Found.class);
        assertThat(driver.readVerified(B, 4096, 1)).isInstanceOf(ReadResult.Damaged.class);
    }

    @Test
    void usedBytesReturnToZero() throws IOException {
        driver.commit(write(A, 0, new byte[1 << 20]), write(B, 0, new byte[5000]));
        reopen();
        assertThat(store.usedBytes()).isEqualTo((1 << 20) + 8192);

        driver.commit(new ObjectChange.Delete(A), new ObjectChange.Delete(B), new ObjectChange.Delete(B));
        assertThat(store.usedBytes()).isZero();
        assertThat(store.stat(A)).isNull();
        assertThat(store.hasSpaceFor(1 << 20)).isTrue();
        assertThat(store.hasSpaceFor(store.capacityBytes() + 1)).isFalse();
    }

    @Test
    void objectsAreListedInPagesByUnsignedHash() throws IOException {
        List<ObjectId> ids = IntStream.range(0, 60)
                .mapToObj(i -> new ObjectId(1, i / 2, 0, i % 2))
                .sorted(Comparator.comparing(ObjectId::hash, Long::compareUnsigned))
                .toList();
        for (int i = 0; i < ids.size(); i++) {
            driver.commit(truncate(ids.get(i), i), truncate(new ObjectId(2, i, 0, 0), 0));
            if (i == 30) {
                reopen();
            }
        }

        List<ListedObject> listed = new ArrayList<>();
        List<ListedObject> page;
        do {
            ObjectId after = listed.isEmpty() ? null : listed.getLast().id();
            page = store.list(1, ids.get(10).hash(), ids.get(50).hash(), after, 8);
            listed.addAll(page);
        } while (page.size() == 8);

        assertThat(listed).extracting(ListedObject::id).isEqualTo(ids.subList(10, 52));
        assertThat(listed.getFirst().stat()).isEqualTo(new ObjectStat(10, STAMP));
        assertThat(store.list(1, 0, -1, null, 100)).hasSize(60);
    }

    @Test
    void recordsAreOrderedAndScannedByRange() throws IOException {
        driver.commit(put("b/2", "old"), put("b/é", "x"), put("a", ""), put("b/3", "x"), put("c", "x"));
        reopen();
        driver.commit(put("b/1", "x"), put("b/2", "new"), new RecordChange.Delete(text("b/3")));

        assertThat(store.get(text("a"))).isEqualTo(ByteString.EMPTY);
        assertThat(store.get(text("b/2"))).isEqualTo(text("new"));
        assertThat(store.get(text("b/3"))).isNull();
        assertThat(keys(prefix("b/"), 9)).containsExactly("b/1", "b/2", "b/é");
        assertThat(keys(prefix("b/").after(text("b/1")), 1)).containsExactly("b/2");
        assertThat(keys(new KeyRange(text("c"), text("a")), 9)).isEmpty();

        driver.commit(new RecordChange.DeleteRange(prefix("b/")));
        reopen();
        assertThat(keys(prefix(""), 9)).containsExactly("a", "c");
    }

    @Test
    void changesPastTheLimitsCannotBeBuilt() {
        assertThatIllegalArgumentException().isThrownBy(() -> write(A, ObjectStore.MAX_OBJECT_LENGTH, new byte[1]));
        assertThatIllegalArgumentException().isThrownBy(() -> truncate(A, -1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new ObjectChange.Write(A, 0, Unpooled.copyInt(1), ByteString.EMPTY, STAMP))
                .withMessageContaining("checksums");
    }

    private List<String> keys(KeyRange range, int limit) {
        return store.scan(range, limit).stream()
                .map(record -> record.key().toStringUtf8())
                .toList();
    }

    private static ReadResult<ByteString> found(ObjectStat stat, long offset, byte[] bytes) {
        ByteString checksums = Checksums.of(offset, ByteBuffer.wrap(bytes));
        return new ReadResult.Found<>(stat, offset, bytes.length, checksums, ByteString.copyFrom(bytes));
    }

    private static RecordChange put(String key, String value) {
        return new RecordChange.Put(text(key), text(value));
    }

    private static KeyRange prefix(String prefix) {
        return KeyRange.withPrefix(text(prefix));
    }

    private static ByteString text(String text) {
        return ByteString.copyFromUtf8(text);
    }
}
