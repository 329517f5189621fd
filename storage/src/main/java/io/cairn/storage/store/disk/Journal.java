package io.cairn.storage.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;

/**
 * Appends frames, on one thread. A generation overwrites the file of the one before last, which has been checkpointed,
 * and files grow by written zeros. So nearly every sync finds its blocks in place and needs no commit of the file
 * system's own journal.
 */
final class Journal implements Closeable {
    static final long FIRST_FRAME = Frame.ALIGNMENT;

    private static final int GROWTH = 1 << 20;
    /** Larger writes would make larger folios, which every later sync of one page would have to walk. */
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(16 << 10);

    private final DiskDirectory directory;
    private final long mark;
    private final ByteBuffer smallFrames = ByteBuffer.allocateDirect(256 << 10);
    private FileChannel file;
    private long fileSize;
    private long generation;
    private long position = FIRST_FRAME;
    private long serial;

    Journal(DiskDirectory directory, long mark, long generation) throws IOException {
        this.directory = directory;
        this.mark = mark;
        this.generation = generation;
        file = FileIo.openOrCreate(directory.journal(generation));
        fileSize = file.size();
    }

    /** Writes and syncs transactions of one generation as one frame. */
    void append(List<Transaction> transactions) throws IOException {
        long length = 0;
        for (Transaction transaction : transactions) {
            length += transaction.encodedSize();
        }
        if (length == 0) {
            return;
        }
        switchTo(transactions.getFirst().generation);
        int size = Math.toIntExact(Frame.padded(Frame.HEADER_SIZE + length));
        try (Arena arena = Arena.ofConfined()) {
            ByteBuffer frame = size <= smallFrames.capacity()
                    ? smallFrames.clear().limit(size)
                    : arena.allocate(size).asByteBuffer();
            Frame.encode(mark, serial++, position, transactions, frame);
            position = FileIo.write(file, position, frame);
        }
        if (position > fileSize) {
            grow();
        }
        file.force(false);
    }

    /** Gives back most of the space, unless something has been written since the given generation. */
    void shrink(long checkpointed) throws IOException {
        if (generation <= checkpointed) {
            file.truncate(GROWTH);
            fileSize = file.size();
            try (FileChannel other = FileIo.openOrCreate(directory.journal(generation + 1))) {
                other.truncate(GROWTH);
            }
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void switchTo(long next) throws IOException {
        if (next != generation) {
            file.close();
            file = FileIo.openOrCreate(directory.journal(next));
            fileSize = file.size();
            generation = next;
            position = FIRST_FRAME;
        }
    }

    private void grow() throws IOException {
        long target = position + Math.min(GROWTH, 4 * position);
        for (fileSize = position; fileSize < target; ) {
            fileSize = FileIo.write(file, fileSize, ZEROS.duplicate());
        }
    }
}
