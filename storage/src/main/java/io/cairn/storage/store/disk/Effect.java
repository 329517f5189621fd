package io.cairn.storage.store.disk;

import io.cairn.protocol.layout.Checksums;
import java.nio.ByteBuffer;

/**
 * One physical change, as the journal holds it. None depends on what it replaces, so replaying is safe however much
 * of it has already reached the disk. Arrays are shared between threads and never changed.
 */
@SuppressWarnings("ArrayRecordComponent") // Effects are never compared, and a wrapper would cost a copy.
sealed interface Effect {
    byte PUT = 1;
    byte DELETE = 2;
    byte WRITE_BLOCK = 3;
    byte FREE_BLOCKS = 4;
    byte REMOVE_FILE = 5;

    record Put(Key key, byte[] value) implements Effect {}

    record Delete(Key key) implements Effect {}

    /** Replaces a whole block. The bytes are fewer than 4 KiB at the end of an object. */
    record WriteBlock(BlockAddress address, byte[] bytes) implements Effect {}

    record FreeBlocks(BlockAddress first, int count) implements Effect {}

    record RemoveFile(long file) implements Effect {}

    default int encodedSize() {
        int address = Long.BYTES + Integer.BYTES;
        return 1
                + switch (this) {
                    case Put(Key key, byte[] value) -> sizeOf(key.bytes()) + sizeOf(value);
                    case Delete(Key key) -> sizeOf(key.bytes());
                    case WriteBlock(var _, byte[] bytes) -> address + sizeOf(bytes);
                    case FreeBlocks _ -> address + Integer.BYTES;
                    case RemoveFile _ -> Long.BYTES;
                };
    }

    default void encode(ByteBuffer out) {
        switch (this) {
            case Put(Key key, byte[] value) -> put(put(out.put(PUT), key.bytes()), value);
            case Delete(Key key) -> put(out.put(DELETE), key.bytes());
            case WriteBlock(var address, byte[] bytes) -> put(put(out.put(WRITE_BLOCK), address), bytes);
            case FreeBlocks(var first, int count) ->
                put(out.put(FREE_BLOCKS), first).putInt(count);
            case RemoveFile(long file) -> out.put(REMOVE_FILE).putLong(file);
        }
    }

    /** Refuses what was never encoded, since memory can go bad before a frame gets its checksum. */
    static Effect decode(ByteBuffer in) {
        byte type = in.get();
        return switch (type) {
            case PUT -> new Put(new Key(getBytes(in)), getBytes(in));
            case DELETE -> new Delete(new Key(getBytes(in)));
            case WRITE_BLOCK -> new WriteBlock(getAddress(in), getBytes(in, Checksums.BLOCK_SIZE));
            case FREE_BLOCKS -> new FreeBlocks(getAddress(in), in.getInt());
            case REMOVE_FILE -> new RemoveFile(in.getLong());
            default -> throw new IllegalArgumentException("an effect of unknown type " + type);
        };
    }

    private static int sizeOf(byte[] bytes) {
        return Integer.BYTES + bytes.length;
    }

    private static ByteBuffer put(ByteBuffer out, byte[] bytes) {
        return out.putInt(bytes.length).put(bytes);
    }

    private static ByteBuffer put(ByteBuffer out, BlockAddress address) {
        return out.putLong(address.file()).putInt(address.block());
    }

    private static byte[] getBytes(ByteBuffer in) {
        return getBytes(in, in.remaining());
    }

    private static byte[] getBytes(ByteBuffer in, int limit) {
        int length = in.getInt();
        if (length < 0 || length > limit) {
            throw new IllegalArgumentException("a length of " + length);
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    private static BlockAddress getAddress(ByteBuffer in) {
        return new BlockAddress(in.getLong(), in.getInt());
    }
}
