package io.cairn.protocol.layout;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

class ChecksumsTest {
    @Test
    void checksumsDoNotDependOnHowTheBytesAreSplitAmongBuffers() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            int grain = random.nextBoolean() ? 1 : 1024;
            int offset = random.nextInt(10_000 / grain) * grain;
            byte[] bytes = new byte[random.nextInt(20_000 / grain) * grain];
            random.nextBytes(bytes);
            CompositeByteBuf parts = Unpooled.compositeBuffer(Integer.MAX_VALUE);
            while (parts.readableBytes() < bytes.length) {
                int at = parts.readableBytes();
                int length = Math.min(bytes.length - at, random.nextInt(6000 / grain) * grain);
                parts.addComponent(true, Unpooled.wrappedBuffer(bytes, at, length));
            }
            ByteString expected = byDefinition(offset, bytes);
            assertThat(Checksums.of(offset, parts)).as("seed %d", seed).isEqualTo(expected);
            assertThat(Checksums.of(offset, ByteBuffer.wrap(bytes)))
                    .as("seed %d", seed)
                    .isEqualTo(expected);
            assertThat(parts.readableBytes()).isEqualTo(bytes.length);
            parts.release();
        }
    }

    private static ByteString byDefinition(int offset, byte[] bytes) {
        ByteBuffer sums = ByteBuffer.allocate(64);
        CRC32C crc = new CRC32C();
        for (int done = 1; done <= bytes.length; done++) {
            crc.update(bytes[done - 1]);
            if ((offset + done) % Checksums.BLOCK_SIZE == 0 || done == bytes.length) {
                sums.putInt((int) crc.getValue());
                crc.reset();
            }
        }
        return ByteString.copyFrom(sums.flip());
    }
}
