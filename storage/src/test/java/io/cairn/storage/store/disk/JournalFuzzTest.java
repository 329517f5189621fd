package io.cairn.storage.store.disk;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays journals that are built here from the documented format, and then harmed. */
class JournalFuzzTest {
    private static final long MARK = 0x1122334455667788L;
    private static final int PAGE = Frame.ALIGNMENT;
    private static final int FRAMES_PER_FILE = 3;
    private static final int FILE_BYTES = (1 + FRAMES_PER_FILE) * PAGE;
    private static final int HARM_BYTES = 4;

    private static DiskDirectory directory;

    @BeforeAll
    static void lock(@TempDir Path root) throws IOException {
        directory = DiskDirectory.lock(root);
    }

    @AfterAll
    static void unlock() throws IOException {
        directory.close();
    }

    /** Each harm is a kind, a page of the two files, a place in that page, and an argument. */
    static Stream<byte[]> harms() {
        return Stream.of(
                new byte[] {},
                new byte[] {0, 7, 40, 1},
                new byte[] {0, 2, 12, -128},
                new byte[] {0, 6, 23, 1},
                new byte[] {1, 3, 0, 0},
                new byte[] {1, 5, 0, 0, 1, 6, 0, 0, 1, 7, 0, 0},
                new byte[] {2, 2, 0, 1},
                new byte[] {2, 1, 0, 5},
                new byte[] {2, 1, 0, 2, 3, 2, 0, 0, 3, 5, 0, 0},
                new byte[] {3, 6, 35, 0},
                new byte[] {3, 1, 0, 0});
    }

    @MethodSource("harms")
    @FuzzTest
    void aHarmedJournalIsRefusedOrGivesEveryCommitUpToItsLastIntactOne(byte[] harms) throws IOException {
        ByteBuffer whole = ByteBuffer.allocate(2 * FILE_BYTES);
        for (int commit = 0; commit < 2 * FRAMES_PER_FILE; commit++) {
            whole.put(startOf(commit), frame(1 + commit / FRAMES_PER_FILE, commit, encode(put(commit))));
        }
        byte[] both = whole.array().clone();
        int[] ends = {FILE_BYTES, 2 * FILE_BYTES};
        for (int at = 0; harms != null && at + HARM_BYTES <= harms.length; at += HARM_BYTES) {
            harm(both, ends, harms[at], harms[at + 1] & 7, harms[at + 2] & 63, harms[at + 3]);
        }
        int frameBytes = Frame.HEADER_SIZE + put(0).encodedSize();
        int[] intact = IntStream.range(0, 2 * FRAMES_PER_FILE)
                .filter(commit -> startOf(commit) + frameBytes <= ends[commit / FRAMES_PER_FILE])
                .filter(commit -> whole.slice(startOf(commit), frameBytes)
                        .equals(ByteBuffer.wrap(both, startOf(commit), frameBytes)))
                .toArray();

        Optional<Generation> replayed =
                replay(Arrays.copyOf(both, ends[0]), Arrays.copyOfRange(both, FILE_BYTES, ends[1]));

        if (replayed.isEmpty()) {
            assertThat(intact).as("the intact commits of a refused journal").hasSizeLessThan(2 * FRAMES_PER_FILE);
            return;
        }
        List<Key> keys = List.copyOf(replayed.get().entries.keySet());
        assertThat(keys)
                .isEqualTo(IntStream.range(0, keys.size())
                        .mapToObj(commit -> put(commit).key())
                        .toList());
        assertThat(keys).hasSizeGreaterThan(Arrays.stream(intact).max().orElse(-1));
        replayed.get()
                .entries
                .forEach((key, value) -> assertThat(value.orElseThrow()).isEqualTo(key.bytes()));
    }

    static Stream<byte[]> effects() {
        BlockAddress address = new BlockAddress(1, 2);
        return Stream.of(
                encode(put(1)),
                encode(new Effect.Delete(put(1).key())),
                encode(new Effect.WriteBlock(address, new byte[10])),
                encode(new Effect.WriteBlock(address, new byte[PAGE + 1])),
                encode(new Effect.FreeBlocks(address, 3)),
                encode(new Effect.FreeBlocks(address, -1)),
                encode(new Effect.RemoveFile(1)),
                encode(new Effect.RemoveFile(Long.MAX_VALUE)),
                new byte[] {Effect.PUT, 127, -1, -1, -1},
                new byte[] {Effect.DELETE, -1, -1, -1, -1},
                new byte[] {Effect.REMOVE_FILE, 0},
                new byte[] {99});
    }

    @MethodSource("effects")
    @FuzzTest
    void anyEffectsUnderAGoodChecksumAreReplayedOrRefused(byte[] effects) throws IOException {
        byte[] frame = frame(1, 0, effects == null ? new byte[0] : effects);
        byte[] file = ByteBuffer.allocate(PAGE + frame.length).put(PAGE, frame).array();

        replay(file, new byte[PAGE])
                .ifPresent(replayed -> assertThat(replayed.blocks.values()).allMatch(block -> block.length <= PAGE));
    }

    private static void harm(byte[] both, int[] ends, byte kind, int page, int offset, byte argument) {
        int start = page * PAGE;
        switch (kind & 3) {
            case 0 -> both[start + offset] ^= argument;
            case 1 -> Arrays.fill(both, start + offset, start + PAGE, (byte) 0);
            case 2 -> System.arraycopy(both, (argument & 7) * PAGE, both, start, PAGE);
            default -> ends[start / FILE_BYTES] = start + offset;
        }
    }

    /** Empty if the disk is refused as damaged. Any other exception is a failure. */
    private static Optional<Generation> replay(byte[] first, byte[] second) throws IOException {
        Files.write(directory.journal(1), first);
        Files.write(directory.journal(2), second);
        try {
            return Optional.of(Replay.since(0, directory, MARK));
        } catch (DamagedDiskException _) {
            return Optional.empty();
        }
    }

    private static int startOf(int commit) {
        return commit / FRAMES_PER_FILE * FILE_BYTES + (1 + commit % FRAMES_PER_FILE) * PAGE;
    }

    private static Effect.Put put(int commit) {
        byte[] name = {(byte) (1 + commit)};
        return new Effect.Put(new Key(name), name);
    }

    private static byte[] encode(Effect effect) {
        ByteBuffer out = ByteBuffer.allocate(effect.encodedSize());
        effect.encode(out);
        return out.array();
    }

    private static byte[] frame(long generation, long serial, byte[] effects) {
        ByteBuffer frame = ByteBuffer.allocate(Frame.HEADER_SIZE + effects.length)
                .putLong(MARK)
                .putInt(0)
                .putInt(effects.length)
                .putLong(generation)
                .putLong(serial)
                .put(effects);
        CRC32C checksum = new CRC32C();
        checksum.update(frame.array(), 12, frame.capacity() - 12);
        return frame.putInt(8, (int) (checksum.getValue() ^ (1 + serial % FRAMES_PER_FILE)))
                .array();
    }
}
