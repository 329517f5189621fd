package io.cairn.consensus.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogFormat;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TornTailTest {
    private static final int SECTOR = 512;
    private static final int PREALLOCATED = 32 << 10;

    @TempDir
    private Path directory;

    /** Where each record ends. */
    private final List<Integer> ends = new ArrayList<>();

    @Test
    void noFlippedBitInARecordsHeadPassesForATornWrite() throws IOException {
        byte[] whole = segment(40, 200, 40);
        for (int start : List.of(SegmentedRaftLogFormat.getHeaderLength(), ends.get(0), ends.get(1))) {
            for (int bit = 0; bit < 80; bit++) {
                byte[] damaged = whole.clone();
                damaged[start + bit / 8] ^= (byte) (1 << (bit % 8));
                assertThatThrownBy(() -> cut(damaged), "bit %d after byte %d", bit, start)
                        .hasMessageContaining("is damaged");
            }
        }
    }

    @Test
    void aWriteIsDroppedWhereverInItsRecordTheLostSectorBegins() throws IOException {
        for (int first = 466; first < 492; first++) {
            byte[] whole = segment(first, 700, 40);
            int before = ends.getFirst() <= SECTOR ? 1 : 0;
            byte[] torn = whole.clone();
            Arrays.fill(torn, SECTOR, 2 * SECTOR, (byte) 0);

            assertThat(cut(torn)).isEqualTo(before);
            assertThat(cut(Arrays.copyOf(whole, SECTOR))).isEqualTo(before);
        }
    }

    private int cut(byte[] segment) throws IOException {
        return TornTail.cut(Files.write(directory.resolve("open"), segment));
    }

    /** Entries with this much data, as Ratis writes them, and the zeros that follow. */
    private byte[] segment(int... sizes) throws IOException {
        Path file = directory.resolve("written");
        ends.clear();
        int end = SegmentedRaftLogFormat.getHeaderLength();
        try (var out = new SegmentedRaftLogOutputStream(
                file.toFile(), false, PREALLOCATED, PREALLOCATED, ByteBuffer.allocateDirect(PREALLOCATED))) {
            for (int size : sizes) {
                LogEntryProto entry = LogEntryProto.newBuilder()
                        .setTerm(3)
                        .setIndex(1000 + ends.size())
                        .setStateMachineLogEntry(StateMachineLogEntryProto.newBuilder()
                                .setLogData(ByteString.copyFromUtf8("x".repeat(size))))
                        .build();
                out.write(entry);
                end += (entry.getSerializedSize() < 128 ? 1 : 2) + entry.getSerializedSize() + Integer.BYTES;
                ends.add(end);
            }
        }
        return Arrays.copyOf(Files.readAllBytes(file), PREALLOCATED);
    }
}
