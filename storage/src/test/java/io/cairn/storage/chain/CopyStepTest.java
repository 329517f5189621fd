package io.cairn.storage.chain;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.wire.CopyObject;
import io.cairn.protocol.wire.KeptAnswer;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.WriteObject;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CopyStepTest {
    private final LoneCopy disk = new LoneCopy();

    @Test
    void aCopyThatStoppedInsideABlockGoesOnFromALongerGenerationOfItsSource() {
        byte[] stored = new byte[5000];
        new Random(1).nextBytes(stored);
        byte[] whole = Arrays.copyOf(stored, 20_000);
        write(1, stored);
        write(2, whole);
        assertThat(step(1, whole.length).getEnd()).isEqualTo(stored.length);

        assertThat(step(2, whole.length).getEnd()).isEqualTo(whole.length);

        assertThat(disk.read(generation(3), 0, 1 << 20)).isEqualTo(whole);
    }

    private void write(long generation, byte[] bytes) {
        WriteObject.Builder write = WriteObject.newBuilder().setObject(generation(generation));
        disk.mutate(Mutation.newBuilder().setWrite(write).build(), bytes, false);
    }

    private KeptAnswer step(long from, int length) {
        CopyObject.Builder copy = CopyObject.newBuilder()
                .setObject(generation(3))
                .setFromGeneration(from)
                .setLength(length);
        return disk.mutate(Mutation.newBuilder().setCopy(copy).build(), new byte[0], false);
    }

    private static ObjectName generation(long generation) {
        return ObjectName.newBuilder().setContent(7).setGeneration(generation).build();
    }
}
