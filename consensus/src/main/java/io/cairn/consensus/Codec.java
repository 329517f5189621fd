package io.cairn.consensus;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Function;

/** Turns a table's values, which must be immutable, into bytes and back. Nobody changes the arrays afterwards. */
public interface Codec<V> {
    Codec<Long> LONG = of(
            number -> ByteBuffer.allocate(Long.BYTES).putLong(number).array(),
            bytes -> ByteBuffer.wrap(bytes).getLong());

    byte[] encode(V value);

    V decode(byte[] bytes) throws IOException;

    /** For a protobuf message: {@code Codec.of(Inode::toByteArray, Inode::parseFrom)}. */
    static <V> Codec<V> of(Function<V, byte[]> encoder, Decoder<V> decoder) {
        return new Codec<>() {
            @Override
            public byte[] encode(V value) {
                return encoder.apply(value);
            }

            @Override
            public V decode(byte[] bytes) throws IOException {
                return decoder.decode(bytes);
            }
        };
    }

    /** The reading half of a codec. */
    @FunctionalInterface
    interface Decoder<V> {
        V decode(byte[] bytes) throws IOException;
    }
}
