package io.cairn.client.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.cluster.ObjectReader.Found;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ObjectVersion;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SpreadReadTest {
    private static final int SLICE = 10;

    private record Call(int replica, int offset, int length, CompletableFuture<Found> answer) {}

    private final Random random = new Random(1);
    private final List<Call> calls = new ArrayList<>();
    private final List<ByteBuf> sent = new ArrayList<>();
    private byte[] object = new byte[0];
    private long sequence;

    @AfterEach
    void everySliceIsReleased() {
        assertThat(sent).allMatch(bytes -> bytes.refCnt() == 0);
    }

    @Test
    void aReadShowsOneStateOfTheObjectWhateverChangesMeanwhile() {
        for (int round = 0; round < 500; round++) {
            boolean versioned = random.nextInt(4) > 0;
            int offset = random.nextInt(50);
            int length = 1 + random.nextInt(100);
            List<byte[]> states = new ArrayList<>();
            change(random.nextInt(150), versioned);
            states.add(range(offset, length));

            CompletableFuture<Found> read = start(offset, length);
            while (!read.isDone()) {
                if (random.nextInt(10) == 0) {
                    change(random.nextBoolean() ? object.length : random.nextInt(150), versioned);
                    states.add(range(offset, length));
                }
                answer(random.nextInt(calls.size()));
            }

            assertThat(calls).isEmpty();
            assertThat(states).contains(bytesOf(read));
        }
    }

    @Test
    void aSlowReplicaIsLeftWithOneSliceAndNothingIsReadTwice() {
        change(100, true);
        CompletableFuture<Found> read = start(0, 100);
        while (calls.size() > 1) {
            answer(1);
        }
        assertThat(calls.get(0).replica()).isZero();
        answer(0);

        assertThat(bytesOf(read)).isEqualTo(object);
        assertThat(sent).hasSize(100 / SLICE);
    }

    @Test
    void aSliceThatFailsFailsTheReadOnceTheOthersHaveEnded() {
        change(100, true);
        CompletableFuture<Found> read = start(0, 100);
        calls.remove(1).answer().completeExceptionally(new CairnException(ErrorCode.EIO, "damaged"));
        answer(0);
        assertThat(read).isNotDone();
        answer(0);

        assertThat(calls).isEmpty();
        assertThat(read.handle((found, thrown) -> CairnException.from(thrown).code()))
                .isCompletedWithValue(ErrorCode.EIO);
    }

    private CompletableFuture<Found> start(int offset, int length) {
        SpreadRead.Source source = (replica, at, count) -> {
            Call call = new Call(replica, at, count, new CompletableFuture<>());
            calls.add(call);
            return call.answer();
        };
        return SpreadRead.read(source, 3, offset, length, SLICE);
    }

    private void change(int length, boolean versioned) {
        object = new byte[length];
        random.nextBytes(object);
        sequence = versioned ? sequence + 1 : 0;
    }

    private void answer(int index) {
        Call call = calls.remove(index);
        ByteBuf bytes = Unpooled.buffer(SLICE).writeBytes(range(call.offset(), call.length()));
        sent.add(bytes);
        ObjectVersion version = ObjectVersion.newBuilder().setSequence(sequence).build();
        call.answer().complete(new Found(true, object.length, version, bytes));
    }

    private byte[] range(int offset, int length) {
        return Arrays.copyOfRange(object, Math.min(offset, object.length), Math.min(offset + length, object.length));
    }

    private static byte[] bytesOf(CompletableFuture<Found> read) {
        ByteBuf data = read.join().data();
        byte[] bytes = ByteBufUtil.getBytes(data);
        assertThat(data.release()).isTrue();
        return bytes;
    }
}
