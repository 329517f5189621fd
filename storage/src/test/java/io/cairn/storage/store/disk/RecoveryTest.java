package io.cairn.storage.store.disk;

import static io.cairn.storage.store.StoreDriver.object;
import static io.cairn.storage.store.StoreDriver.randomBytes;
import static io.cairn.storage.store.StoreDriver.truncate;
import static io.cairn.storage.store.StoreDriver.write;
import static io.cairn.storage.store.disk.TestDisks.NO_CHECKPOINTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.StoreDriver;
import io.cairn.storage.store.TestLoop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test takes the image that a kill would leave, spoils it as a crash or a bad device could, and opens it. */
class RecoveryTest {
    private static final ObjectId A = object(1);
    private static final ObjectId B = object(2);
    private static final byte[] FIRST = randomBytes(5000, 1);
    private static final byte[] SECOND = randomBytes(5000, 2);

    /** A new disk starts in this file, and a write of 5,000 bytes makes a frame of two pages. */
    private static final String JOURNAL = "journal-1";

    private static final int FIRST_FRAME = 4096;
    private static final int SECOND_FRAME = FIRST_FRAME + 8192;

    private final List<ObjectStore> opened = new ArrayList<>();

    @TempDir
    Path root;

    @AfterEach
    void closeStores() {
        opened.forEach(ObjectStore::close);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4, 10, 15, 20, 28, 32, 40, 4096, 5000})
    void aJournalThatEndsInsideItsLastFrameLosesOnlyThatFrame(int kept) throws IOException {
        Path image = imageAfter(write(A, 0, FIRST), write(A, 0, SECOND));
        TestDisks.cut(image.resolve(JOURNAL), SECOND_FRAME + kept);

        assertThat(open(image).contentOf(A)).isEqualTo(FIRST);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 512, 4096})
    void aLastFrameThatLacksASectorIsDroppedAndWritingGoesOn(int sector) throws IOException {
        Path image = imageAfter(write(A, 0, FIRST), write(A, 0, SECOND));
        TestDisks.zero(image.resolve(JOURNAL), SECOND_FRAME + sector, 512);

        open(image).commit(write(B, 0, SECOND));

        StoreDriver again = open(TestDisks.copy(image, root.resolve("again")));
        assertThat(again.contentOf(A)).isEqualTo(FIRST);
        assertThat(again.contentOf(B)).isEqualTo(SECOND);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8, 12, 15, 16, 23, 31, 32, 5000})
    void aFlippedBitBeforeTheLastFrameIsReportedAsDamage(int position) throws IOException {
        Path image = imageAfter(write(A, 0, FIRST), write(A, 0, SECOND));
        TestDisks.flipBit(image.resolve(JOURNAL), FIRST_FRAME + position);

        assertDamaged(image, "byte 4096");
    }

    @Test
    void twoGenerationsAreReplayedInOrder() throws IOException {
        assertThat(open(imageOfTwoGenerations()).contentOf(A)).isEqualTo(SECOND);
    }

    @ParameterizedTest
    @ValueSource(ints = {FIRST_FRAME, SECOND_FRAME})
    void losingTheEndOfTheOlderGenerationIsReportedAsDamage(int end) throws IOException {
        Path image = imageOfTwoGenerations();
        TestDisks.cut(image.resolve(JOURNAL), end);

        assertDamaged(image, "missing");
    }

    @Test
    void anIndexThatWasRolledBackIsReportedAsDamage() throws IOException {
        Path image = imageAfter(write(A, 0, FIRST));
        Path later = TestDisks.copy(image, root.resolve("later"));
        open(later).commit(write(A, 0, SECOND));
        Files.copy(later.resolve(JOURNAL), image.resolve(JOURNAL), StandardCopyOption.REPLACE_EXISTING);

        assertDamaged(image, "index is older");
    }

    @Test
    void bulkDataWhoseCommitWasLostNeverReappears() throws IOException {
        Path image = imageAfter(
                write(A, 0, randomBytes(200_000, 1)),
                write(A, 200_000, randomBytes(500_000, 2)),
                write(B, 0, randomBytes(500_000, 3)));
        TestDisks.cut(image.resolve(JOURNAL), FIRST_FRAME + 4096);

        StoreDriver recovered = open(image);
        recovered.commit(truncate(A, 400_000), write(A, 600_000, new byte[1]));

        assertThat(recovered.contentOf(A)).isEqualTo(Arrays.copyOf(randomBytes(200_000, 1), 600_001));
        assertThat(recovered.store().stat(B)).isNull();
        assertThat(TestDisks.dataFiles(image)).hasSize(1);
    }

    @Test
    void aLostRewriteAfterATruncateLeavesTheOldBytesIntact() throws IOException {
        byte[] old = randomBytes(500_000, 1);
        Path image = imageAfter(write(A, 0, old), truncate(A, 4096), write(A, 4096, randomBytes(900_000, 2)));
        TestDisks.cut(image.resolve(JOURNAL), FIRST_FRAME + 4096);

        assertThat(open(image).contentOf(A)).isEqualTo(old);
    }

    @Test
    void aCheckpointThatReachedTheFilesButNotTheIndexIsRepeated() throws IOException {
        Workload workload = new Workload();
        Path disk = root.resolve("disk");
        StoreDriver live = open(disk);
        for (int step = 0; step < 200; step++) {
            workload.commitTo(live.store());
        }
        live.sync();
        Path oldIndex = TestDisks.copy(disk.resolve("index"), root.resolve("old-index"));
        live.store().close();
        Files.move(disk.resolve("index"), root.resolve("new-index"));
        Files.move(oldIndex, disk.resolve("index"));

        workload.resumeOn(open(disk));
    }

    @Test
    void anInterruptedFormatIsDoneAgain() throws IOException {
        Path image = imageAfter();
        Files.move(image.resolve("superblock"), image.resolve("superblock.new"));
        Files.delete(image.resolve(JOURNAL));

        assertThat(open(image).store().usedBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"journal-0", "index", "data"})
    void aMissingPartIsReportedAsDamage(String part) throws IOException {
        Path image = imageAfter(write(A, 0, FIRST));
        Files.move(image.resolve(part), root.resolve("elsewhere"));

        assertDamaged(image, part);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 20})
    void aFlippedBitInTheSuperblockIsReportedAsDamage(int position) throws IOException {
        Path image = imageAfter();
        TestDisks.flipBit(image.resolve("superblock"), position);

        assertDamaged(image, "superblock");
    }

    private Path imageAfter(ObjectChange... changes) throws IOException {
        StoreDriver live = open(root.resolve("disk"));
        for (ObjectChange change : changes) {
            live.commit(change);
        }
        return TestDisks.copy(root.resolve("disk"), root.resolve("image"));
    }

    /** Two frames in one generation and one in the next. A stalled loop keeps the checkpoint from starting. */
    private Path imageOfTwoGenerations() throws IOException {
        Path disk = root.resolve("disk");
        TestLoop loop = new TestLoop();
        AtomicBoolean stalled = new AtomicBoolean();
        TestLoop elsewhere = new TestLoop();
        ObjectStore store = DiskObjectStore.open(
                disk,
                task -> (stalled.get() ? elsewhere : loop).execute(task),
                Assertions::fail,
                new Tuning(20_000, Duration.ofDays(1)));
        opened.add(store);
        new StoreDriver(store, loop).commit(write(A, 0, FIRST));
        stalled.set(true);
        store.commit(List.of(write(A, 0, FIRST)), List.of(), () -> {});
        store.commit(List.of(write(A, 0, SECOND)), List.of(), () -> {});
        loop.runUntil(() -> disk.resolve("journal-0").toFile().length() > SECOND_FRAME);
        return TestDisks.copy(disk, root.resolve("image"));
    }

    private StoreDriver open(Path directory) throws IOException {
        StoreDriver driver = TestDisks.open(directory, NO_CHECKPOINTS);
        opened.add(driver.store());
        return driver;
    }

    private void assertDamaged(Path image, String finding) {
        assertThatExceptionOfType(DamagedDiskException.class)
                .isThrownBy(() -> open(image))
                .withMessageContainingAll(image.toString(), finding);
    }
}
