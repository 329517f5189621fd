package io.cairn.storage.store.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.UUID;

/**
 * The format version and identity of a disk. Each journal file starts with a copy.
 *
 * @param frameMark starts every journal frame; it never leaves the disk, so users' bytes cannot pass for a frame
 */
record Superblock(UUID diskId, long frameMark) {
    private static final byte[] MAGIC = "CairnDsk".getBytes(StandardCharsets.US_ASCII);
    private static final int VERSION = 1;
    private static final int CHECKED_BYTES = MAGIC.length + Integer.BYTES + 3 * Long.BYTES;
    private static final int SIZE = CHECKED_BYTES + Integer.BYTES;

    static Superblock random() {
        return new Superblock(UUID.randomUUID(), new SecureRandom().nextLong());
    }

    static Superblock read(Path file) throws IOException {
        ByteBuffer in = ByteBuffer.allocate(SIZE);
        try (FileChannel channel = FileChannel.open(file)) {
            FileIo.read(channel, 0, in);
        }
        if (!Arrays.equals(in.array(), 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            throw new DamagedDiskException(file, "it does not start like a file of Cairn's");
        }
        int version = in.position(MAGIC.length).getInt();
        if (version != VERSION) {
            throw new IOException("%s has disk format version %d, but this Cairn reads only version %d. "
                            .formatted(file, version, VERSION)
                    + "Nothing was changed. Run the release of Cairn that wrote it.");
        }
        if (in.getInt(CHECKED_BYTES) != Blocks.checksum(in.array(), CHECKED_BYTES)) {
            throw new DamagedDiskException(file, "its header fails its checksum");
        }
        return new Superblock(new UUID(in.getLong(), in.getLong()), in.getLong());
    }

    /** Writes and syncs the start of a file, creating it if need be. */
    void write(Path file) throws IOException {
        ByteBuffer out = ByteBuffer.allocate(SIZE)
                .put(MAGIC)
                .putInt(VERSION)
                .putLong(diskId.getMostSignificantBits())
                .putLong(diskId.getLeastSignificantBits())
                .putLong(frameMark);
        out.putInt(Blocks.checksum(out.array(), CHECKED_BYTES));
        try (FileChannel channel = FileIo.openOrCreate(file)) {
            FileIo.write(channel, 0, out.flip());
            channel.force(false);
        }
    }
}
